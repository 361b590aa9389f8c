import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { runSystemTool } from "./system.ts";

/** Copies what is in one folder into another, which it makes. Links stay links; modes and times are kept. */
export async function copyTree(from: string, to: string): Promise<void> {
  mkdirSync(to, { recursive: true });
  await runSystemTool("cp", ["-a", `${resolve(from)}/.`, resolve(to)]);
}
