import { join } from "node:path";
import { hashFiles } from "../../src/git/snapshot.ts";
import { loadSuite, openRemotes } from "../../src/suite/load.ts";
import { type Files, folder, writeFiles } from "./folders.ts";

export const skillFile = (name: string, body = "Do it.") =>
  `---\nname: ${name}\ndescription: Does ${name}.\n---\n${body}\n`;

/** Loads a repository whose `suite.yaml`, at its root, has these tasks and these keys of its one treatment. */
export async function loadWith(tasks: unknown[], files: Files, treatment: object = {}) {
  const treatments = { current: { agent: { command: "cat" }, ...treatment } };
  const text = JSON.stringify({ name: "shop", treatments, judge: { model: "anthropic/judge" }, tasks });
  // Loading makes folders beside a snapshot.
  const dir = join(folder(), "snapshot");
  writeFiles(dir, { ...files, "suite.yaml": text });
  const snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
  const suite = await loadSuite(snapshot, "suite.yaml", openRemotes(dir, { cacheDir: folder() }));
  return { ...suite, snapshot };
}
