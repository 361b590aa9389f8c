import { existsSync, mkdirSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompress, constants } from "node:zlib";
import * as z from "zod";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { LARGEST_FOLDER, LARGEST_RECORDING, RECORDINGS_PER_TASK, isOld } from "./limits.ts";
import { recordingSchema } from "./recording.ts";

/** Increase it when requests are split into parts differently. Older files are then not used. */
const FORMAT = 1;

const setSchema = z.object({
  format: z.literal(FORMAT),
  /** Equals the file's name, so that a renamed file is not used for another task. */
  key: z.string(),
  task: z.string(),
  /** For a pull request's recordings: the fingerprint of the base that they were compared with. */
  baseline: z.string().optional(),
  /** See `MatchRules`. */
  varying: z.array(z.string()),
  recordings: z.array(recordingSchema),
});

/** A task's recordings. They share one file, so that a partial loss cannot leave a subset that clears the task. */
export type RecordingSet = Omit<z.output<typeof setSchema>, "format" | "key" | "task">;

/** `record` keeps the base's, and `gate` those of the change under test. */
export type Origin = "base" | "change";

export interface RecordedTask {
  id: string;
  fingerprint: string;
  holdout?: boolean | undefined;
}

/** Holdout tasks' recordings are in a separate folder, which is never uploaded. */
export function recordingsFolder(dir: string, origin: Origin, holdout = false): string {
  return join(dir, holdout ? `${origin}-holdout` : origin);
}

/** The recordings of one suite and treatment. */
export class RecordingCache {
  readonly #own: string;

  constructor(
    readonly dir: string,
    suite: string,
    treatment: string,
  ) {
    this.#own = fingerprintOf([suite, treatment]);
  }

  has(origin: Origin, task: RecordedTask): boolean {
    return existsSync(this.#fileOf(origin, task));
  }

  async read(origin: Origin, task: RecordedTask): Promise<RecordingSet | "missing" | "damaged"> {
    if (!this.has(origin, task)) return "missing";
    try {
      const set = setSchema.parse(await unpack(readFileSync(this.#fileOf(origin, task))));
      const isWhole = set.recordings.every(({ parts, exchanges }) =>
        exchanges.every(({ shown }) => shown.every((place) => place < parts.length)),
      );
      return isWhole && set.key === keyOf(task) ? set : "damaged";
    } catch {
      return "damaged";
    }
  }

  async write(origin: Origin, task: RecordedTask, set: RecordingSet): Promise<void> {
    const file = this.#fileOf(origin, task);
    mkdirSync(this.#folderOf(origin, task.holdout), { recursive: true });
    const draft = `${file}.${process.pid}.part`;
    writeFileSync(draft, await pack({ ...set, format: FORMAT, key: keyOf(task), task: task.id }));
    renameSync(draft, file);
  }

  remove(origin: Origin, task: RecordedTask): void {
    rmSync(this.#fileOf(origin, task), { force: true });
  }

  /** Removes expired files, a task's files from before it became a holdout, and the oldest files over the size limit. */
  prune(origin: Origin, tasks: readonly RecordedTask[]): void {
    for (const task of tasks) this.remove(origin, { ...task, holdout: !task.holdout });
    for (const folder of [false, true].map((holdout) => this.#folderOf(origin, holdout)).filter(existsSync)) {
      const files = readdirSync(folder).flatMap((name) => {
        const stats = statSync(join(folder, name), { throwIfNoEntry: false });
        return stats ? [{ name, stats }] : [];
      });
      let size = 0;
      for (const { name, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
        size += stats.size;
        if (size > LARGEST_FOLDER || isOld(stats.mtimeMs)) rmSync(join(folder, name), { force: true, recursive: true });
      }
    }
  }

  #folderOf(origin: Origin, holdout = false): string {
    return join(recordingsFolder(this.dir, origin, holdout), this.#own);
  }

  #fileOf(origin: Origin, task: RecordedTask): string {
    return join(this.#folderOf(origin, task.holdout), `${keyOf(task)}.json.br`);
  }
}

function keyOf({ id, fingerprint }: RecordedTask): string {
  return fingerprintOf([id, fingerprint]);
}

/** Brotli's window spans all of a task's recordings, which repeat each other. It has no checksum, so one is prepended. */
export async function pack(data: object): Promise<Buffer> {
  const json = JSON.stringify(data);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 22 };
  return promisify(brotliCompress)(`${fingerprintOf([json])}\n${json}`, { params });
}

export async function unpack(bytes: Buffer): Promise<unknown> {
  const maxOutputLength = 4 * RECORDINGS_PER_TASK * LARGEST_RECORDING;
  const [checksum, json = ""] = (await promisify(brotliDecompress)(bytes, { maxOutputLength })).toString().split("\n");
  if (checksum !== fingerprintOf([json])) throw new Error("its checksum is wrong");
  return JSON.parse(json);
}
