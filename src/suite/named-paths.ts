import { posix } from "node:path";
import type { Task, Treatment } from "./model.ts";

const IN_SOURCE = /\$\{?BENCHGATE_SOURCE\}?["']?\/["']?(?=([^"'\n]*))/g;
const ENDS_WORD = /[\s"';:,|&<>()`=]+/;

/**
 * What the commands and variables of these treatments and tasks name in the source: the paths after
 * `$BENCHGATE_SOURCE/`, and the files that a command names where it may run from the source's root.
 */
export function pathsInCommands(treatments: Treatment[], tasks: Task[], isFile: (path: string) => boolean): string[] {
  const texts = new Set(
    textsIn([
      treatments.map(({ agent, mcp, services, env, setup }) => [agent, mcp, services, env, setup]),
      tasks.map(({ services, env, setup, rubric }) => [services, env, setup, rubric]),
    ]).filter((text) => text.includes("BENCHGATE_SOURCE")),
  );
  // A path with a space in it ends at its quote.
  const named = [...texts].flatMap((text) =>
    [...text.matchAll(IN_SOURCE)].flatMap(([, rest = ""]) => [rest, rest.split(ENDS_WORD)[0]!]),
  );
  const fromRoot = [
    ...[...texts].filter((text) => /\bcd +["']?\$\{?BENCHGATE_SOURCE/.test(text)),
    ...treatments.flatMap(({ build }) => build ?? []),
  ];
  const words = fromRoot.flatMap((text) => text.split(ENDS_WORD)).map(tidy);
  return [...new Set([...named.map(tidy), ...words.filter(isFile)])].filter(
    (path) => !/^(\.\.?(\/|$)|\/|$)/.test(path),
  );
}

/** A path with a variable or a wildcard in it stands for the folder before that. */
function tidy(path: string): string {
  return posix.normalize(path.replace(/[^/]*[$*].*/, "")).replace(/\/$/, "");
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
