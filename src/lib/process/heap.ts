import { setFlagsFromString } from "node:v8";

/**
 * On a large machine V8 trades memory for speed, and over a long run its young generation alone grows to 128 MB.
 * Trials gain nothing by that: they wait on programs. With these flags, 3,000 trials peak at half the memory.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
