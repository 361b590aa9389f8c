import { stringify } from "safe-stable-stringify";
import * as z from "zod";
import { oneLine } from "../lib/text/escape.ts";
import type { Inputs } from "./inputs.ts";

const matrixSchema = z.record(z.string(), z.unknown()).nullable();

/** What tells this job from others that run the same suite and arms, such as `node=22, os=ubuntu`. Usually empty. */
export function variantOf({ variant = "null", suite, baseline, candidate, shard, mode }: Inputs): string {
  const matrix = matrixIn(variant);
  if (matrix === undefined) return oneLine(variant);
  // The shards and their merging job have different matrices, and must find each other.
  if (matrix === null || shard || mode === "merge") return "";
  const named = [suite, ...suite.replace(/\.ya?ml$/, "").split("/"), baseline, candidate];
  return Object.entries(matrix)
    .map(([key, value]) => [key, typeof value === "string" ? value : stringify(value)])
    .filter(([, value]) => !named.includes(value))
    .map((pair) => pair.join("="))
    .sort()
    .join(", ");
}

/** The name that the store has for a branch. Each variant has a baseline of its own. */
export function storedName(branch: string, variant: string): string {
  return variant ? `${branch} (${variant})` : branch;
}

function matrixIn(text: string): z.output<typeof matrixSchema> | undefined {
  try {
    return matrixSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
