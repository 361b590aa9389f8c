import { delimiter } from "node:path";
import type { Environment } from "../lib/process/environment.ts";
import { EXIT_ERROR } from "../lib/process/run.ts";
import {
  LARGEST_REPORT,
  type AgentReport,
  parseReport,
  problemsOf,
  trajectoryOf,
  unreadableReport,
} from "./agent-report.ts";
import { type Agent, type AgentJob, type AgentOptions, type AgentRun, REPORT_FILE, messagesOf } from "./agent.ts";
import { expandServers } from "./expand-variables.ts";
import { crashMessage, timeoutMessage } from "./failure-messages.ts";
import { customAgent } from "./probe/index.ts";
import type { CommandSpec } from "./schema.ts";

/** Any program as an agent: the prompt goes in, the answer comes out, and the exit code says how it went. */
export function commandAgent(options: AgentOptions<CommandSpec>): Agent {
  return customAgent("command", options, (environment, job) =>
    run({ ...options, env: job.env ?? options.env }, environment, job),
  );
}

async function run(options: AgentOptions<CommandSpec>, environment: Environment, job: AgentJob): Promise<AgentRun> {
  const { spec, prices } = options;
  const { prompt, timeoutMs, conversation } = job;
  // The last turn's report must not count twice.
  if (conversation.earlier.length > 0) await environment.writeFile("exchange", REPORT_FILE, "");
  const finished = await environment.exec(spec.command, {
    stdin: prompt,
    timeoutMs,
    env: {
      ...(await offerOf(options, environment, job)),
      BENCHGATE_MESSAGES: await environment.writeFile("exchange", "messages.json", JSON.stringify(messagesOf(job))),
      BENCHGATE_SESSION: conversation.id,
    },
  });
  const report = readReport(environment);
  const trajectory = await trajectoryOf({ ...report, answer: finished.stdout }, { name: "command", prompt, prices });
  const seen = { trajectory, ...problemsOf(report) };
  if (finished.timedOut) return { ...seen, ending: "fail", cause: timeoutMessage(timeoutMs) };
  if (finished.exitCode === 0) return { ...seen, ending: "finished" };
  const cause = crashMessage(finished);
  if (finished.exitCode !== EXIT_ERROR) return { ...seen, ending: "fail", cause };
  return { ...seen, ending: "error", cause, throttled: /\b429\b|rate.?limit|too many requests/i.test(cause) };
}

/** Tells the program what the treatment offers, so that one wrapper can serve several treatments. */
async function offerOf(
  options: AgentOptions,
  environment: Environment,
  job: AgentJob,
): Promise<Record<string, string>> {
  const { instructions, skills, mcp } = options;
  const env: Record<string, string> = {};
  if (instructions !== undefined) env["BENCHGATE_INSTRUCTIONS"] = environment.pathOf(instructions);
  if (skills.length > 0) env["BENCHGATE_SKILLS"] = skills.map((dir) => environment.pathOf(dir)).join(delimiter);
  if (Object.keys(mcp).length > 0) {
    const config = JSON.stringify({ mcpServers: job.mcp ?? expandServers(options) });
    env["BENCHGATE_MCP"] = await environment.writeFile("home", "mcp.json", config);
  }
  return env;
}

function readReport(environment: Environment): AgentReport {
  const file = environment.readFile("exchange", REPORT_FILE, LARGEST_REPORT);
  if ("bytes" in file) return file.bytes.length > 0 ? parseReport(file.bytes) : {};
  return file.missing ? {} : unreadableReport(`BENCHGATE_REPORT ${file.problem}.`);
}
