import { writesFiles } from "./calls.ts";
import type { ToolCall } from "./model.ts";

/** An agent sees a skill or a package under another root than the repository's, so a path's last two parts decide. */
export function filesRead(calls: ToolCall[], changedFiles: string[]): string[] {
  if (changedFiles.length === 0) return [];
  const paths = calls
    .filter(({ tool, error }) => error === undefined && !writesFiles(tool))
    .flatMap(({ input, skills = [] }) => [
      ...skills.map((skill) => `${skill}/SKILL.md`),
      ...JSON.stringify(input ?? "").split(/\\[nt]|[\s"'`\\;|&<>()=,]+/),
    ]);
  const ending = (path: string, parts: number): string => path.split("/").slice(-parts).join("/");
  const endings = new Set(paths.flatMap((path) => [ending(path, 1), ending(path, 2)]));
  return changedFiles.filter((file) => endings.has(ending(file, 2)));
}
