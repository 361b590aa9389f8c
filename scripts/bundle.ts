import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Metafile, build } from "esbuild";
import { execa } from "execa";
import { suiteJsonSchema } from "../src/suite/json-schema.ts";
import { noticesOf } from "./notices.ts";

rmSync("dist", { recursive: true, force: true });
const [programs, pages] = await Promise.all([bundlePrograms(), bundlePages(), declareTypes()]);
writeFileSync("dist/THIRD-PARTY.txt", noticesOf([programs, pages]));
writeFileSync("dist/.npmignore", actionOnly(programs).join("\n"));
mkdirSync("schema", { recursive: true });
writeFileSync("schema/suite.schema.json", `${JSON.stringify(suiteJsonSchema(), null, 2)}\n`);

async function bundlePrograms(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", action: "src/action/main.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    legalComments: "none",
    format: "esm",
    platform: "node",
    target: "node20",
    // Bundled CommonJS libraries still call require() for Node's own modules.
    banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
  });
  return metafile;
}

async function bundlePages(): Promise<Metafile> {
  const { metafile } = await build({
    entryPoints: { report: "src/report/browser/main.tsx", history: "src/history/browser/main.tsx" },
    outdir: "dist/browser",
    bundle: true,
    minify: true,
    metafile: true,
    format: "iife",
    target: "es2022",
  });
  return metafile;
}

/** GitHub runs the Action from the repository, so the npm package can do without what only the Action loads. */
function actionOnly({ outputs }: Metafile): string[] {
  const needed = new Set(["dist/cli.js", "dist/index.js"]);
  for (const file of needed) for (const { path } of outputs[file]?.imports ?? []) needed.add(path);
  return Object.keys(outputs)
    .filter((file) => !needed.has(file))
    .map((file) => file.slice("dist".length))
    .sort();
}

/** Ships only the declarations that index.d.ts leads to. The rest would need libraries that users do not have. */
async function declareTypes(): Promise<void> {
  const all = mkdtempSync(join(tmpdir(), "benchgate-types-"));
  try {
    await execa("tsc", ["-p", "tsconfig.types.json", "--outDir", all], { preferLocal: true, stdio: "inherit" });
    const needed = new Set(["index.d.ts"]);
    for (const file of needed) {
      cpSync(join(all, file), join("dist/types", file));
      for (const [, path] of readFileSync(join(all, file), "utf8").matchAll(/"(\.[^"]+)\.ts"/g)) {
        needed.add(join(dirname(file), `${path}.d.ts`));
      }
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
