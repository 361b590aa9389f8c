import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Snapshot } from "../../git/snapshot.ts";
import { sortedSet } from "../../lib/collections.ts";
import type { Arm } from "../../suite/arm.ts";
import { filesAt } from "../../suite/folder-index.ts";
import type { Treatment } from "../../suite/model.ts";
import { readYaml } from "../../suite/yaml.ts";
import type { IsApplied, Part } from "./part.ts";

export interface TreatmentParts {
  parts: Part[];
  /** The treatment with some of them applied, for a source that has these files. */
  treatmentWith(isApplied: IsApplied, source: Snapshot): Treatment;
}

type Settings = Record<string, unknown>;
type Setting = Part & { apply(treatment: Settings): void };

/** These say which files count and what may be passed in. They are the base's in both arms. */
const NOT_SETTINGS = ["name", "secrets", "paths", "ignore"];
/** The lists that globs fill, each with what makes a folder one of them. */
const FOLDERS = { skills: (folder: string) => `${folder}/SKILL.md`, plugins: (folder: string) => folder };

/** Each setting that differs is a part. The suite file's own hunks would not do: it also holds the tasks. */
export function treatmentParts(baseline: Arm, candidate: Arm, suiteFile: string): TreatmentParts {
  const [before, after] = [baseline.treatment, candidate.treatment];
  const yaml = candidate.snapshot.files.has(suiteFile)
    ? readYaml(join(candidate.snapshot.dir, suiteFile), suiteFile)
    : undefined;
  const partAt = (keys: string[], old: unknown, now: unknown): Part => {
    const shown = (value: unknown): string[] =>
      value === undefined
        ? []
        : `${keys.join(".")}: ${typeof value === "string" ? value : JSON.stringify(value)}`.split("\n");
    const line = yaml?.placeOf(["treatments", after.name, ...keys]).line;
    return { file: suiteFile, line, removed: shown(old), added: shown(now) };
  };
  const differing = (old: Settings, now: Settings): string[] =>
    sortedSet([...Object.keys(old), ...Object.keys(now)]).filter((key) => !isDeepStrictEqual(old[key], now[key]));
  const isSameKind = ("use" in before.agent && before.agent.use) === ("use" in after.agent && after.agent.use);
  const byField = ["env", "mcp", ...(isSameKind ? ["agent"] : [])];

  const [old, now]: [Settings, Settings] = [{ ...before }, { ...after }];
  const settings = differing(old, now)
    .filter((key) => !NOT_SETTINGS.includes(key) && !(key in FOLDERS))
    .flatMap((key): Setting[] => {
      if (!byField.includes(key))
        return [{ ...partAt([key], old[key], now[key]), apply: (treatment) => assign(treatment, key, now[key]) }];
      const [from, to] = [old[key], now[key]] as [Settings, Settings];
      return differing(from, to).map((field) => ({
        ...partAt([key, field], from[field], to[field]),
        apply: (treatment) => assign(treatment[key] as Settings, field, to[field]),
      }));
    });

  // A folder that the change adds or deletes follows its files. One that it only lists or unlists is a part.
  const folders = (["skills", "plugins"] as const).flatMap((key) =>
    [...new Set([...after[key], ...before[key]])].map((folder) => {
      const isIn = ({ files }: Snapshot): boolean => filesAt(files, FOLDERS[key](folder)).length > 0;
      const [was, is] = [before[key].includes(folder), after[key].includes(folder)];
      const followsFiles = was === isIn(baseline.snapshot) && is === isIn(candidate.snapshot);
      const part =
        followsFiles || was === is ? undefined : partAt([key], was ? folder : undefined, is ? folder : undefined);
      const isListed = (isApplied: IsApplied, source: Snapshot): boolean =>
        followsFiles ? isIn(source) : part && isApplied(part) ? is : was;
      return { key, folder, part, isListed };
    }),
  );

  return {
    parts: [...settings, ...folders.flatMap(({ part }) => part ?? [])],
    treatmentWith(isApplied, source) {
      const treatment = { ...structuredClone(before), secrets: sortedSet([...before.secrets, ...after.secrets]) };
      for (const setting of settings.filter(isApplied)) setting.apply(treatment);
      const listed = (key: string): string[] =>
        folders.filter((each) => each.key === key && each.isListed(isApplied, source)).map(({ folder }) => folder);
      return { ...treatment, skills: listed("skills"), plugins: listed("plugins") };
    },
  };
}

function assign(settings: Settings, key: string, value: unknown): void {
  if (value === undefined) delete settings[key];
  else settings[key] = value;
}
