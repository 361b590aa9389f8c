import { onTestFinished } from "vitest";
import type { Play } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";

export const verdict = (holds: boolean, ...when: string[]): Play => ({
  when,
  moves: [{ say: JSON.stringify({ reason: holds ? "Looks right." : "It gave up.", holds }) }],
});

/** A scripted model on loopback, and the suite's `judge` key that points at it. */
export async function scriptedJudge(...plays: Play[]) {
  const server = await serveModel(plays);
  onTestFinished(server.close);
  return { asked: server.asked, judge: { model: "compatible/scripted", baseUrl: `${server.url}/v1` } };
}
