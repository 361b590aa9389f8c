import { onTestFinished } from "vitest";
import type { Play } from "./model/script.ts";
import { serveModel } from "./model/server.ts";

/** The answer to a question that contains all of `when`. */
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
