import type * as z from "zod";
import type { SuitePart } from "../parse.ts";
import type { taskSchema } from "../task-schema.ts";
import type { Tree } from "../tree.ts";
import type { YamlFile } from "../yaml.ts";

/** One format in which another tool keeps its tasks. */
export interface TaskSource {
  reads(file: SourceFile): boolean;
  read(file: SourceFile): ImportedTask[] | Promise<ImportedTask[]>;
}

/** A file that an `include` names. */
export interface SourceFile {
  /** From the repository's root, where `tree` starts too. */
  path: string;
  /** For messages. */
  name: string;
  tree: Tree;
  /** Its content as JSON or YAML, parsed once. */
  document(): YamlFile;
  /** Keeps a file or folder from the agent, and makes an edit to it an edit to tasks. */
  withhold(path: string): void;
  /** Tells the user what could not be honoured. Equal notes are joined into one warning that counts the cases. */
  note: (text: string, part: SuitePart) => void;
}

export interface ImportedTask {
  /** As a suite would write it. Its paths start at the repository's root. */
  task: z.input<typeof taskSchema>;
  part: SuitePart;
}

export type WrittenCheck = ImportedTask["task"]["rubric"][number];
