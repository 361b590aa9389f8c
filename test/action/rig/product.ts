// A repository small enough to gate in a second. Its scripted agent fails the tasks that `broken` lists.

export const TASKS = ["greet", "count", "sort"];

const AGENT = `
[ -z "$WORLD" ] || . "$WORLD"
echo '{ "costUsd": 0.01 }' > "$BENCHGATE_REPORT"
if grep -qx -- "$BENCHGATE_TASK" "$BENCHGATE_SOURCE/broken"; then echo wrong; else echo right; fi
`;

export interface ProductOptions {
  tasks?: string[];
  /** A shell script outside the repository that the agent runs first, which stands for the model and its moods. */
  world?: string;
  treatment?: object;
  suite?: object;
}

export function product({ tasks = TASKS, world = "", treatment, suite }: ProductOptions = {}) {
  const current = { agent: { command: '. "$BENCHGATE_SOURCE/agent.sh"' }, env: { WORLD: world }, ignore: ["*.md"] };
  const top = { name: "sdk", treatments: { current: { ...current, ...treatment } }, run: { sandbox: "off" }, ...suite };
  const lines = [
    ...Object.entries(top).map(([key, value]) => `${key}: ${JSON.stringify(value)}`),
    "tasks:",
    ...tasks.map((id) => `  - { id: ${JSON.stringify(id)}, prompt: Answer., rubric: [{ answer: { equals: right } }] }`),
  ];
  return { "agent.sh": AGENT, broken: "", "suites/sdk/suite.yaml": `${lines.join("\n")}\n` };
}
