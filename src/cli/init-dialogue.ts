import { createInterface } from "node:readline";
import { quote } from "shlex";
import { NO_ACTION, type InitQuestion } from "../commands/init/choices.ts";
import type { CostEstimate, Spend } from "../commands/init/cost-estimate.ts";
import type { CheckedSuite, Initialised } from "../commands/init/init.ts";
import type { RepositoryScan } from "../commands/init/scan-repository.ts";
import { secretNameOf } from "../commands/init/workflow-template.ts";
import { Interrupted } from "../commands/shared/exit.ts";
import { describeValidated } from "../commands/validate/validate.ts";
import { sum } from "../decide/stats/sums.ts";
import { terminalText } from "../lib/text/escape.ts";
import { plural, whole } from "../lib/text/format.ts";
import { unsetIn } from "../suite/secrets.ts";

/** Asks until the reply is valid. */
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

const MOST_LISTED = 5;

export function describeFound({
  skills,
  plugins,
  evals,
  servers,
  instructions,
  package: pack,
  notes,
}: RepositoryScan): string {
  const listed = (kind: string, all: { name: string; path: string }[]): string[] =>
    all.length > MOST_LISTED
      ? [plural(all.length, kind)]
      : all.map(({ name, path }) => `the ${kind} ${name} (${path})`);
  const cases = sum(evals.map(({ ids }) => ids.length));
  const manual = skills.filter((skill) => skill.manual).map(({ name }) => name);
  const found = [
    ...listed("skill", skills),
    ...listed("plugin", plugins),
    ...(cases > 0 ? [`${plural(cases, "eval case")} in ${plural(evals.length, "file")}`] : []),
    ...servers.map(({ name, from }) => `the MCP server ${name} (${from})`),
    ...(instructions ? [`instructions (${instructions.path})`] : []),
    ...(pack?.commands ?? []).map((name) => `the command ${name} (package.json)`),
  ];
  const lines =
    found.length > 0
      ? found.map((each) => `Found ${each}`)
      : ["Found no skill, MCP server, AGENTS.md or command that a new suite could test."];
  if (manual.length > 0)
    lines.push(
      `No starter task for ${manual.join(", ")}: \`disable-model-invocation\` keeps the agent from loading it.`,
    );
  return terminalText(`${[...lines, ...notes].join("\n")}\n`);
}

export function describeWritten({ notes, files }: Initialised): string {
  const lines = files.map(({ path, written }) => (written ? `Wrote ${path}` : `Kept ${path}, which exists already`));
  return terminalText([...notes, ...lines].join("\n"));
}

export function describeChecked({ validated, cost }: CheckedSuite): string {
  const terms =
    "A treatment is one setup of the agent. A gate compares two arms: a treatment on the base branch and on the pull request.";
  return ["", describeValidated(validated), terms, "", ...describeCost(cost)].join("\n");
}

export function describeNext({ suite, action, secrets }: Initialised, env: NodeJS.ProcessEnv): string {
  const lines = [
    "",
    "Next, for a scorecard of each treatment:",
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

function describeCost({ firstRecord, everyTask, oneSkill }: CostEstimate): string[] {
  const dollars = (amount: number): string =>
    `$${amount < 1 ? amount.toFixed(2) : whole(Number(amount.toPrecision(amount < 10 ? 1 : 2)))}`;
  const row = (what: string, { trials, costUsd }: Spend): string =>
    `  ${what}: ${plural(trials, "trial")}${costUsd ? `, ${costUsd.map(dollars).join(" to ")}` : ""}`;
  return [
    firstRecord.costUsd
      ? "Estimated cost at list prices, from short trials to long ones. Once a baseline is recorded, `benchgate plan` uses your own figures."
      : "The cost is unknown until trials have run, since there is no price for this agent or judge.",
    row("Recording the first baseline", firstRecord),
    ...(oneSkill ? [row("A pull request that edits one skill's body", oneSkill)] : []),
    row("A pull request that affects every task", everyTask),
    ...(oneSkill && oneSkill.trials > everyTask.trials
      ? ["  Where few tasks run, each needs more trials to rule out a drop."]
      : []),
  ];
}
