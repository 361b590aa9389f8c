// A repository of twelve skills with two tasks each, and the scripted model that its agent asks.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { stringify } from "yaml";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { seedOf } from "../../src/lib/input/hash.ts";

export const SKILLS = 12;
export const TASKS = 24;

/** As with real skills, the model sees every description, and the body of the one skill that the task needs. */
const AGENT = `cd "$BENCHGATE_SOURCE/skills"
{ printf '{"model":"scripted","messages":[{"role":"user","content":"%s ' "$BENCHGATE_TASK"
  for file in */SKILL.md; do { read -r _; read -r _; read -r description; } <"$file"; printf '%s ' "$description"; done
  while read -r line; do printf '%s ' "$line"; done <"s$(( \${BENCHGATE_TASK#t} % ${SKILLS} ))/SKILL.md"
  printf '"}]}'
} | curl -sS "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" -H 'content-type: application/json' -d @-
`;

export function skillFile(skill: number, description: number, body: number): Record<string, string> {
  const content = `---\nname: s${skill}\ndescription: Job ${skill}, wording ${description}\n---\nSteps, edition ${body}\n`;
  return { [`skills/s${skill}/SKILL.md`]: content };
}

/** Version 0.1.0 has no gateway, so its agent is pointed straight at the model. */
export function projectFiles(url: string, hasGateway: boolean): Record<string, string> {
  const command = '. "$BENCHGATE_SOURCE/agent.sh"';
  const treatment = hasGateway
    ? { agent: { command, provider: "openai", baseUrl: url } }
    : { agent: { command }, env: { OPENAI_BASE_URL: url } };
  const suite = {
    name: "skills",
    treatments: { current: { ...treatment, secrets: ["OPENAI_API_KEY"] } },
    run: { sandbox: "off", concurrency: 8 },
    tasks: Array.from({ length: TASKS }, (_, task) => ({
      id: `t${task}`,
      prompt: `Do job ${task}.`,
      rubric: [{ answer: { contains: "Solved" } }],
    })),
  };
  const skills = Array.from({ length: SKILLS }, (_, skill) => skillFile(skill, 0, 0));
  return Object.assign({ "agent.sh": AGENT, "evals/suite.yaml": stringify(suite) }, ...skills);
}

/** It solves each task at that task's rate, and counts the requests that reach it: one for each live trial. */
export async function serveModel(rates: number[]): Promise<{ url: string; asked(): number; close(): void }> {
  let asked = 0;
  // Each task has its own draws, so the order in which tasks run changes no outcome.
  const draws = rates.map((_, task) => seededRandom(seedOf("lifetime", task)));
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      asked++;
      const task = Number(/"content":"t(\d+)/.exec(body)?.[1]);
      const message = { role: "assistant", content: draws[task]!() < rates[task]! ? "Solved" : "Stuck" };
      const choices = [{ index: 0, message, finish_reason: "stop" }];
      const usage = { prompt_tokens: 100, completion_tokens: 1 };
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ object: "chat.completion", model: "scripted", choices, usage }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { url, asked: () => asked, close: () => server.close().closeAllConnections() };
}
