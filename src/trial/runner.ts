import type { AgentVersions } from "../agents/agent.ts";
import type { TrialRequest } from "../decide/model.ts";
import { Gateway } from "../gateway/index.ts";
import type { Recording } from "../gateway/replay/recording.ts";
import { type Judge, createJudge, judgeSecrets } from "../grading/judge/index.ts";
import { refuseBadRubrics } from "../grading/schema.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Suite, Task } from "../suite/model.ts";
import { type Host, openHost } from "./environment/host.ts";
import { readablePaths, credentialsIn } from "./readable.ts";
import { redactorOf, redactTrajectory, type Redact, secretValues } from "./redact.ts";

export interface TrialRunnerOptions {
  suite: Suite;
  /** The job's whole environment, of which programs get only a part. */
  env: NodeJS.ProcessEnv;
  /** The names of every arm's secrets, and the judge's. */
  secrets: string[];
  /** The job's own working tree. */
  checkout: string;
  outDir: string;
  cacheDir: string;
  storedVersions?: AgentVersions;
  scratchDir: string;
  /** Folders that no agent may read, besides those above. */
  hide: string[];
  signal: AbortSignal;
  onStatus: (text: string) => void;
}

/** What all the arms and trials of one suite share. `prepareArm` and `runTrial` work with one. */
export interface TrialRunner extends TrialRunnerOptions {
  host: Host;
  gateway: Gateway;
  /** Set by commands that keep recordings. */
  recorder?: TrialRecorder;
  judge?: Judge;
  secretValues: string[];
  /** Those of them that are in the files of `run.readable`. */
  readableSecrets: string[];
  redact: Redact;
  /** Says a thing once, however many trials find it. */
  warn(text: string): void;
}

export interface TrialRecorder {
  wants(task: Task, request: TrialRequest): boolean;
  keep(task: Task, recording: Recording): Promise<void>;
}

/** Close its `host` and its `gateway` when the run ends. */
export async function openTrialRunner(options: TrialRunnerOptions): Promise<TrialRunner> {
  const { suite, env, hide, outDir, cacheDir, scratchDir, checkout } = options;
  await refuseBadRubrics(suite.tasks);
  const readable = readablePaths(suite, env, hide);
  const readableSecrets = credentialsIn(readable);
  const values = [...secretValues(env, options.secrets), ...readableSecrets];
  const redact = redactorOf(values);
  const onStatus = (text: string): void => options.onStatus(redact(text));
  const hidden = [...hide, outDir, cacheDir];
  const host = await openHost(scratchDir, { mode: suite.run.sandbox, env, hide: hidden, readable, checkout, onStatus });
  const warned = new Set<string>();
  const warn = (text: string): void => {
    if (warned.size < warned.add(text).size) onStatus(`Warning: ${text}`);
  };
  const gateway = new Gateway({ env, prices: suite.prices, redact });
  return {
    ...options,
    host,
    gateway,
    judge: judgeOf(options, redact),
    secretValues: values,
    readableSecrets,
    redact,
    onStatus,
    warn,
  };
}

/** An agent's or a server's words may be quoted in an error, and a secret with them. */
export function redactedError({ redact }: TrialRunner, error: unknown): unknown {
  return error instanceof InputError ? new InputError(redact(error.problem), error.place) : error;
}

/** The judge is another company's model, so it too gets no secret. Without its key there is no judge. */
function judgeOf({ suite, env }: TrialRunnerOptions, redact: Redact): Judge | undefined {
  if (!suite.judge || judgeSecrets(suite.judge).some((name) => !env[name])) return undefined;
  const judge = createJudge(suite.judge, env, suite.prices);
  return (question) => judge({ ...question, trajectory: redactTrajectory(question.trajectory, redact) });
}
