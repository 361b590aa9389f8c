import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import type { Subset } from "../../decide/bisect/model.ts";
import { type Snapshot, copyFiles, hashFiles } from "../../git/snapshot.ts";
import { known } from "../../lib/collections.ts";
import { type Arm, armOf } from "../../suite/arm.ts";
import type { GateSetup } from "../gate/setup.ts";
import type { RunContext } from "../shared/run-context.ts";
import { fileParts } from "./file-parts.ts";
import { ObjectStore } from "./object-store.ts";
import type { Part } from "./part.ts";
import { treatmentParts } from "./treatment-parts.ts";

export interface SplitChange {
  /** A file's parts are adjacent. */
  parts: Part[];
  /** The base with these parts applied, in a new folder. Files that the gate ignores are as the candidate has them. */
  armWith: (subset: Subset, name: string) => Promise<Arm>;
}

export async function splitChange(
  { scratchDir, signal }: Pick<RunContext, "scratchDir" | "signal">,
  { baseline, candidate, change, headSuite }: Pick<GateSetup, "baseline" | "candidate" | "change" | "headSuite">,
): Promise<SplitChange> {
  const [base, head] = [baseline.snapshot, candidate.snapshot];
  const store = await ObjectStore.open(join(scratchDir, "objects"), signal);
  const files = (await store.compare(base, head, change.files)).map((each) => fileParts(each, { base, head, store }));
  const settings = treatmentParts(baseline, candidate, headSuite.path);
  const parts = [...files.flatMap((file) => file.parts), ...settings.parts];
  const changed = new Set(change.files);
  const unchanged = [...head.files.keys()].filter((path) => !changed.has(path));

  return {
    parts,
    async armWith(subset, name) {
      const applied = new Set(subset.map((part) => parts[part]));
      const isApplied = (part: Part): boolean => applied.has(part);
      const dir = mkdtempSync(join(scratchDir, "partial-"));
      copyFiles(head.dir, unchanged, dir);
      for (const { path, pointer } of head.missing ?? []) if (!pointer) mkdirSync(join(dir, path), { recursive: true });
      const entries = [];
      for (const file of files) entries.push(await file.entryWith(isApplied));
      await store.checkOut(known(entries), dir);
      const snapshot: Snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
      return armOf(name, settings.treatmentWith(isApplied, snapshot), snapshot, candidate.withheld);
    },
  };
}
