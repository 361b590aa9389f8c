// Usage: npm run bench:replay -- [gateway] [changes] [triggers] [noise] [time] [--agent NAME]… [--trials N] [--quick]
//        npm run bench:replay -- [skills] [load] [--skills N] [--cases N]
// The real CLIs run where the only network is a loopback, with an empty environment. Only the model is scripted.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { TEST_CACHE_HOME } from "../../test/support/agent-versions.ts";
import { AGENTS, type AgentName } from "./project.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    agent: { type: "string", multiple: true },
    trials: { type: "string", default: "10" },
    skills: { type: "string", default: "40" },
    cases: { type: "string", default: "250" },
    quick: { type: "boolean", default: false },
    inside: { type: "string" },
  },
});
const parts = positionals.length > 0 ? positionals : ["gateway", "changes", "triggers", "noise", "time"];
const agents = (values.agent ?? AGENTS) as AgentName[];

if (values.inside === undefined) {
  const dir = mkdtempSync(join(tmpdir(), "benchgate-bench-"));
  const isolate = [
    ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
    "--net",
    "--pid",
    "--mount-proc",
    "--kill-child",
  ];
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1), "--inside", dir];
  const PATH = [dirname(process.execPath), process.env["PATH"], "/usr/sbin", "/sbin"].join(":");
  const env = { PATH, HOME: dir, DO_NOT_TRACK: "1", NO_COLOR: "1", BENCHGATE_TEST_CACHE: TEST_CACHE_HOME };
  const script = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh", ...self];
  const { exitCode } = await execa("unshare", [...isolate, ...script], {
    env,
    extendEnv: false,
    stdio: "inherit",
    reject: false,
  });
  rmSync(dir, { recursive: true, force: true });
  process.exitCode = exitCode ?? 1;
} else {
  if (parts.includes("gateway")) await (await import("./gateway.ts")).measureGateway();
  if (parts.includes("changes"))
    await (await import("./changes.ts")).measureChanges(values.inside, agents, values.quick);
  if (parts.includes("triggers")) await (await import("./triggers.ts")).measureTriggers(values.inside, agents);
  if (parts.includes("time")) await (await import("./time.ts")).measureTime(values.inside, agents);
  if (parts.includes("noise"))
    await (await import("./noise.ts")).measureNoise(values.inside, agents, Number(values.trials));
  const size = { skills: Number(values.skills), cases: Number(values.cases) };
  if (parts.includes("load")) await (await import("./skills.ts")).measureLoad(values.inside, size);
  if (parts.includes("skills")) await (await import("./skills.ts")).measureSkills(values.inside, size);
}
