import { existsSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { attemptsOf } from "../decide/attempts.ts";
import type { LogEntry } from "../decide/model.ts";
import { InputError, type Place } from "../lib/input/errors.ts";
import { isObject, parseJson } from "../lib/input/json.ts";
import { MEGABYTE, readBytes, readText } from "../lib/input/text.ts";
import { FILES } from "./files.ts";
import {
  type Ending,
  FORMAT,
  type Header,
  type Run,
  type TrialReport,
  endingSchema,
  headerSchema,
  stopSchema,
  trialSchema,
} from "./model.ts";

const LIMITS = { json: 64 * MEGABYTE, log: 256 * MEGABYTE };

/** Reads a run's folder, trusting nothing in it. A run that never ended has no decision. */
export function readRun(dir: string): Run {
  const header = readHeader(dir);
  const trials = attemptsOf(readLog(join(dir, FILES.log)));
  return { header, trials, ending: readEnding(dir), dir };
}

export function readHeader(dir: string): Header {
  const file = join(dir, FILES.header);
  const data = parseJson(readText(file, { maxBytes: LIMITS.json }), { file });
  if (isObject(data) && typeof data["format"] === "number" && data["format"] > FORMAT) {
    throw new InputError(`a newer benchgate wrote this, in format ${data["format"]}. Upgrade to read it.`, { file });
  }
  return checked(headerSchema, data, { file });
}

function readEnding(dir: string): Ending {
  const file = join(dir, FILES.ending);
  if (!existsSync(file)) return { decision: null, seconds: null, undone: 0 };
  return checked(endingSchema, parseJson(readText(file, { maxBytes: LIMITS.json }), { file }), { file });
}

/** A last line that a kill or a full disk cut short is left out: that trial simply runs again. */
export function readLog(file: string): LogEntry<TrialReport>[] {
  const lines = readBytes(file, { maxBytes: LIMITS.log })
    .toString()
    .replace(/^\uFEFF/, "")
    .split("\n");
  return lines.flatMap((line, index): LogEntry<TrialReport>[] => {
    if (line.trim() === "") return [];
    const place = { file, line: index + 1 };
    let data: unknown;
    try {
      data = parseJson(line, place);
    } catch (error) {
      if (index === lines.length - 1) return [];
      throw error;
    }
    return [isObject(data) && "stop" in data ? checked(stopSchema, data, place) : checked(trialSchema, data, place)];
  });
}

function checked<T>(schema: z.ZodType<T>, data: unknown, place: Place): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const where = result.error.issues[0]?.path.join(".");
  throw new InputError(
    `this is damaged, or not from benchgate: ${where ? `"${where}" is missing or wrong` : "expected a JSON object"}. Restore it, or run again.`,
    place,
  );
}
