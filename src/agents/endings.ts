import prettyMs from "pretty-ms";
import type { Finished } from "../process/shell.ts";
import { excerpt } from "../text/excerpt.ts";

export function outOfTime(timeoutMs: number): string {
  return `the agent timed out after ${prettyMs(timeoutMs)}`;
}

/** How a program ended, with the last that it said. */
export function crashOf({ exitCode, stderr }: Finished): string {
  const how = exitCode === null ? "was ended by a signal" : `exited with code ${exitCode}`;
  const said = lastWords(stderr);
  return `the agent ${how}${said && `: ${said}`}`;
}

export function lastWords(stderr: string): string {
  const lines = stderr.split("\n").filter((line) => line.trim() !== "" && !/^(\s+at |Node\.js v\d)/.test(line));
  return excerpt(lines.slice(-6).join("\n").trim(), 800);
}
