import { createInterface } from "node:readline";
import { quote } from "shlex";
import { NO_ACTION, type InitQuestion } from "../commands/init/choices.ts";
import type { Initialised } from "../commands/init/init.ts";
import type { RepositoryScan } from "../commands/init/scan-repository.ts";
import { secretNameOf } from "../commands/init/workflow-template.ts";
import { Interrupted } from "../commands/shared/exit.ts";
import { terminalText } from "../lib/text/escape.ts";
import { unsetIn } from "../suite/secrets.ts";

/** Asks until the reply will do. */
export async function askAtTerminal({ text, usual, problem }: InitQuestion): Promise<string> {
  const prompt = usual === undefined ? `${text}: ` : `${text} [${usual}]: `;
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt });
  terminal.on("SIGINT", () => terminal.close());
  try {
    terminal.prompt();
    for await (const line of terminal) {
      const reply = line.trim() || (usual ?? "");
      const wrong = problem(reply);
      if (!wrong) return reply;
      console.log(`  ${wrong}`);
      terminal.prompt();
    }
  } finally {
    terminal.close();
  }
  throw new Interrupted("\nStopped. Nothing was written.");
}

export function describeFound({ skills, servers, instructions, package: pack, notes }: RepositoryScan): string {
  const found = [
    ...skills.map(({ name, path }) => `the skill ${name} (${path})`),
    ...servers.map(({ name, from }) => `the MCP server ${name} (${from})`),
    ...(instructions ? [`instructions (${instructions.path})`] : []),
    ...(pack?.commands ?? []).map((name) => `the command ${name} (package.json)`),
  ];
  const lines =
    found.length > 0
      ? found.map((each) => `Found ${each}`)
      : ["Found no skill, MCP server, AGENTS.md or command. Add yours to the suite's second treatment."];
  return terminalText(`${[...lines, ...notes].join("\n")}\n`);
}

export function describeInitialised({ suite, files, action, secrets }: Initialised, env: NodeJS.ProcessEnv): string {
  const lines = [
    ...files.map(({ path, written }) => (written ? `Wrote ${path}` : `Kept ${path}, which exists already`)),
    "",
    "Next, for a scorecard of the agent with and without your set-up:",
    ...unsetIn(env, secrets).map((name) => `  export ${name}=...`),
    `  benchgate run ${quote(suite)} --trials 1`,
  ];
  if (action !== undefined) {
    lines.push(
      "",
      "Then, to gate pull requests:",
      ...(action === NO_ACTION
        ? [`  In the workflow, replace ${NO_ACTION} with your copy of benchgate (--action sets it).`]
        : []),
      ...secrets.map((name) => `  Add the repository secret: gh secret set ${secretNameOf(name)}`),
      "  Commit these files. The first push to the main branch records the baseline.",
    );
  }
  return terminalText(lines.join("\n"));
}
