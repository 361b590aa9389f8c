import { setFlagsFromString } from "node:v8";

/** For commands that read large files. Left alone, V8 lets garbage grow to four times the data before it collects. */
export function collectGarbageSooner(): void {
  setFlagsFromString("--heap-growing-percent=20");
}
