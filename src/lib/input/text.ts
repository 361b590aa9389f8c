import { readFileSync, statSync } from "node:fs";
import { TextDecoder, getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError, codeOf, messageOf } from "./errors.ts";

export const MEGABYTE = 1024 * 1024;

export interface ReadOptions {
  maxBytes: number;
  /** The name to show in errors, where the path is a temporary copy. */
  shownAs?: string;
}

/** A byte order mark overrules `encoding`. With `fatal`, invalid bytes throw; without it they become U+FFFD. */
export function decodeText(bytes: Uint8Array, { encoding = "utf-8", fatal = false } = {}): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal }).decode(bytes);
}

/** Reads a YAML or JSON file. Both are Unicode by their specifications, so other encodings are refused. */
export function readText(path: string, options: ReadOptions): string {
  const bytes = readBytes(path, options);
  try {
    return decodeText(bytes, { fatal: true });
  } catch {
    const line = bytes.toString().split("\uFFFD", 1)[0]?.split("\n").length;
    throw new InputError("this text is not UTF-8. Save the file as UTF-8.", { file: options.shownAs ?? path, line });
  }
}

export function readBytes(path: string, { maxBytes, shownAs = path }: ReadOptions): Buffer {
  const refuse = (problem: string): InputError => new InputError(problem, { file: shownAs });
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw refuse("expected a file, but this is a folder or a device.");
    if (stats.size > maxBytes) throw refuse(`this file is over the limit of ${maxBytes / MEGABYTE} MB. Split it.`);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refuse(codeOf(error) === "ENOENT" ? "no such file." : `cannot read this file: ${messageOf(error)}`);
  }
}
