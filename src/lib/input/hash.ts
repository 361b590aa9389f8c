import { createHash } from "node:crypto";
import { stringify } from "safe-stable-stringify";

/** A hash of plain data that does not depend on the order of keys. Stored baselines are keyed by it. */
export function fingerprintOf(value: object): string {
  return createHash("sha256")
    .update(stringify(value) ?? "")
    .digest("hex")
    .slice(0, 16);
}

/** A repeatable 31-bit seed. */
export function seedOf(...parts: (string | number)[]): number {
  return Number.parseInt(fingerprintOf(parts).slice(0, 8), 16) >>> 1;
}
