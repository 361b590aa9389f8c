import prettyMs from "pretty-ms";
import { type Finished, endingOf } from "../lib/process/run.ts";
import { excerpt } from "../lib/text/cut.ts";

export function timeoutMessage(timeoutMs: number): string {
  return `the agent timed out after ${prettyMs(timeoutMs)}`;
}

/** How a program ended, with the last that it said. */
export function crashMessage(finished: Finished): string {
  const said = stderrTail(finished.stderr);
  return `the agent ${endingOf(finished)}${said && `: ${said}`}`;
}

export function stderrTail(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => line.trim() !== "" && !/^(\s+at |Node\.js v\d)/.test(line));
  return excerpt(lines.slice(-6).join("\n").trim(), 800);
}
