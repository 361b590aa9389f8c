import { expect, test } from "vitest";
import { BOMBS } from "../support/bombs.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { PRINT_PEAK, peakMegabytes } from "../support/peak.ts";

test.for(BOMBS)("$what is refused within 512 MB", async (bomb) => {
  const dir = folder();
  const NODE_OPTIONS = `--max-old-space-size=256 ${PRINT_PEAK}`;
  const { exitCode, stderr } = await benchgate(dir, bomb.plant(dir), { NODE_OPTIONS });
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(bomb.message)]);
  // A limit on the heap alone would let buffers through.
  expect(peakMegabytes(stderr)).toBeLessThan(512);
});
