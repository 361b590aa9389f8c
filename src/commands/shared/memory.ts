import { setFlagsFromString } from "node:v8";

/**
 * For commands that read large files or run many trials. Left alone, V8 lets garbage grow to four times the data, and on
 * Node 24 gives new objects 200 MB, which also makes each program slower to start.
 */
export function collectGarbageSooner(): void {
  setFlagsFromString("--heap-growing-percent=20");
  setFlagsFromString("--semi-space-growth-factor=1");
}
