import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { removeTrees } from "../../../src/lib/process/remove.ts";
import { openHost } from "../../../src/trial/environment/host.ts";
import { type Template, withMethod } from "../../../src/trial/environment/workspace/template.ts";
import { openWorkspace } from "../../../src/trial/environment/workspace/workspace.ts";
import { interleaved, secondsOf } from "../measure.ts";
import { type Row, ratio } from "../row.ts";

const [FOLDERS, FILES_EACH] = [1000, 20];

/** Times all that a trial waits for: making the workspace, and its diff after one edit. */
export const workspace: Row = async (bench) => {
  const library = bench.folder();
  for (let folder = 0; folder < FOLDERS; folder++) {
    const dir = join(library, `package-${folder % 40}`, `module-${folder}`);
    mkdirSync(dir, { recursive: true });
    for (let file = 0; file < FILES_EACH; file++)
      writeFileSync(join(dir, `${file}.js`), `// ${folder} ${file}\n`.repeat(150));
  }
  const host = await openHost(bench.folder(), {
    mode: "auto",
    env: process.env,
    hide: [],
    readable: [],
    checkout: library,
    onStatus() {},
  });
  const best = await withMethod(host, { workspace: library });
  const unsandboxed = await withMethod({ ...host, sandbox: undefined }, { workspace: library });

  const use = async (template: Template): Promise<number> => {
    await execa("sync");
    const startedAt = performance.now();
    const root = host.newFolder();
    const opened = await openWorkspace(host, root, { template });
    writeFileSync(join(root, "workspace/package-0/module-0/0.js"), "edited\n");
    if (!opened.diff(String).includes("+edited")) throw new Error("The diff missed the edit.");
    await opened.overlay?.close();
    await host.discard(root);
    const seconds = (performance.now() - startedAt) / 1000;
    await host.discard(host.newFolder());
    return seconds;
  };
  const times = await interleaved(bench.rounds * 3, {
    async cp() {
      const copy = join(bench.folder(), "copy");
      await execa("sync");
      const seconds = await secondsOf(() => execa("cp", ["-a", library, copy]));
      await removeTrees(copy);
      return seconds;
    },
    copy: () => use(unsandboxed),
    overlay: async () => (best.method === "overlay" ? use(best) : Number.NaN),
  });
  const what = "the same with an overlay";
  return [
    ratio("a workspace of 20,000 files and its diff, to `cp -a`", times.copy, times.cp, 1.2),
    best.method === "overlay"
      ? ratio(what, times.overlay, times.cp, 0.1)
      : { what, measured: "none can be mounted here", target: "≤ 0.1 ×", holds: null },
  ];
};
