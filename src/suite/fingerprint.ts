// Stored baselines are found by these values, so a suite that uses no new key must keep them. See `Fields`.
import type { AgentSpec, McpServer } from "../agents/schema.ts";
import type { FallbackRule } from "../agents/trajectory/schema.ts";
import { checkFields } from "../grading/fingerprint.ts";
import type { JudgeSpec } from "../grading/judge/schema.ts";
import { mapValues } from "../lib/collections.ts";
import { pickFields, whole, unlessDefault } from "../lib/input/fields.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import type { UserSpec } from "./conversation-schema.ts";
import type { Fault, Mock } from "./fault-schema.ts";
import type { Treatment } from "./model.ts";
import type { RawSuite } from "./schema.ts";
import type { Service } from "./service-schema.ts";
import type { RawTask } from "./task-schema.ts";

const serverFields = pickFields<McpServer>({ command: true, args: true, env: whole, url: true, headers: whole });

const serviceFields = pickFields<Service>({
  command: true,
  ready: whole,
  env: whole,
  provider: true,
  baseUrl: true,
  timeout: false,
});
/** As a list, because they start in their order. */
const servicesFields = unlessDefault<Record<string, Service>>({}, (services) =>
  Object.entries(services).map(([name, service]) => [name, serviceFields(service)]),
);

const treatmentFields = pickFields<Treatment>({
  agent: pickFields<AgentSpec>({
    command: true,
    provider: true,
    use: true,
    model: true,
    version: true,
    baseUrl: true,
    args: true,
    url: true,
    headers: whole,
    body: whole,
    reply: whole,
  }),
  secrets: true,
  build: true,
  setup: true,
  instructions: true,
  skills: true,
  plugins: unlessDefault([]),
  mcp: (servers) => mapValues(servers, serverFields),
  env: whole,
  services: servicesFields,
  name: false,
  // These count through the files that they select.
  paths: false,
  ignore: false,
});

/** `source` has the hash of each file that can matter. */
export function fingerprintOfArm(treatment: Treatment, source: Map<string, string>): string {
  return fingerprintOf({ settings: treatmentFields(treatment), source: Object.fromEntries(source) });
}

const faultFields = pickFields<Fault>({
  command: true,
  fail: true,
  exitCode: true,
  message: true,
  lag: true,
  lagRate: true,
  http: true,
  tool: true,
  path: true,
  status: true,
  hang: true,
  cut: true,
  times: true,
});

const taskFields = pickFields<RawTask>({
  prompt: true,
  turns: true,
  user: pickFields<UserSpec>({ goal: true, facts: whole, maxTurns: true, model: true }),
  rubric: (rubric) => rubric.map(checkFields),
  passAt: true,
  faults: (faults) => faults.map(faultFields),
  mocks: (mocks) => mocks.map(pickFields<Mock>({ tool: true, input: whole, result: whole, error: true })),
  checkEnv: whole,
  trigger: (trigger) => trigger || undefined,
  env: unlessDefault({}),
  services: servicesFields,
  setup: true,
  // These count as they were resolved: see `ResolvedTask`.
  timeout: false,
  files: false,
  hidden: false,
  // These count through the prompt, the rubric and the `checkEnv` that they give.
  dataset: false,
  perturb: false,
  fields: false,
  isList: false,
  // No trial's outcome depends on these.
  id: false,
  tags: false,
  difficulty: false,
  holdout: false,
  solution: false,
  derivedFrom: false,
});

/** What each task's fingerprint takes from the rest of the suite. */
const suiteFields = pickFields<Partial<RawSuite>>({
  judge: pickFields<JudgeSpec>({ model: true, baseUrl: true, secret: true }),
  fallback: pickFields<FallbackRule>({ tool: true, matches: true }),
  // `run.timeout` counts as a task's `timeoutMs`.
  run: false,
  // These have fingerprints of their own.
  library: false,
  treatments: false,
  tasks: false,
  defaults: false,
  // No trial's outcome depends on these.
  name: false,
  version: false,
  prices: false,
  gate: false,
});

interface ResolvedTask {
  timeoutMs: number;
  /** Hashes of the folders' contents. */
  files: string | undefined;
  hidden: string | undefined;
}

/** Without the library, which `fingerprintWithLibrary` adds. */
export function fingerprintOfTask(task: RawTask, resolved: ResolvedTask, suite: Partial<RawSuite>): string {
  const fallback = task.rubric.some((check) => "fallback" in check) ? suite.fallback : undefined;
  return fingerprintOf({ checkEnv: {}, ...taskFields(task), ...resolved, ...suiteFields({ ...suite, fallback }) });
}

export function fingerprintWithLibrary(task: string, library: string | undefined): string {
  return fingerprintOf([task, library]);
}

type RawLibrary = NonNullable<RawSuite["library"]>;

// Where it comes from counts through the commit and the files that are found there.
const libraryFields = pickFields<RawLibrary>({ setup: true, repo: false, ref: false, path: false });

export function fingerprintOfLibrary(library: RawLibrary, found: { commit: string | null; files: string }): string {
  return fingerprintOf({ ...libraryFields(library), ...found });
}
