import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { benchgate } from "./cli.ts";
import { folder } from "./folders.ts";

const CAP_MB = 512;
const WRITE_PEAK = `process.on("exit", () => {
  require("node:fs").writeFileSync(__dirname + "/peak", String(process.resourceUsage().maxRSS));
});`;

/** What the CLI says as it refuses its input within the cap. A limit on the heap alone would let buffers through. */
export async function refusalUnderCap(cwd: string, args: string[]) {
  const dir = folder({ "peak.cjs": WRITE_PEAK });
  const NODE_OPTIONS = `--max-old-space-size=${CAP_MB / 2} --require "${dir}/peak.cjs"`;
  const { exitCode, stderr } = await benchgate(cwd, args, { NODE_OPTIONS });
  expect(exitCode, stderr).toBe(3);
  expect(Number(readFileSync(join(dir, "peak"), "utf8")) / 1024).toBeLessThan(CAP_MB);
  return stderr;
}
