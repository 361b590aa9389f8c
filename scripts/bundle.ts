import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import * as esbuild from "esbuild";
import { execa } from "execa";
import * as rolldown from "rolldown";
import { suiteJsonSchema } from "../src/suite/json-schema.ts";
import { noticesOf } from "./notices.ts";

rmSync("dist", { recursive: true, force: true });
const [programs, library, pages] = await Promise.all([
  bundlePrograms(),
  bundleLibrary(),
  bundlePages(),
  declareTypes(),
]);
chmodSync("dist/cli.js", 0o755);
writeFileSync(
  "dist/THIRD-PARTY.txt",
  noticesOf([...[...programs, ...library].flatMap((chunk) => chunk.moduleIds), ...pages]),
);
writeFileSync("dist/.npmignore", actionOnly(programs).join("\n"));
mkdirSync("schema", { recursive: true });
writeFileSync("schema/suite.schema.json", `${JSON.stringify(suiteJsonSchema(), null, 2)}\n`);

/** Left alone, what a gate needs would lie in some 90 chunks, and opening them would take a fifth of a skipped run. */
function bundlePrograms(): Promise<rolldown.OutputChunk[]> {
  const groups = [
    {
      name: "start",
      test: /src\/(cli\/commands|commands\/shared\/platform|lib\/text\/escape|version)\.ts$/,
      priority: 2,
    },
    { name: "gate", test: /src\/(commands\/gate\/gate|cli\/print|cli\/progress)\.ts$/, priority: 1 },
    { name: "trials", test: /src\/(commands\/gate\/contend|trial\/harness|agents\/command)\.ts$/ },
  ];
  return bundle({ cli: "src/cli/main.ts", action: "src/action/main.ts" }, { groups });
}

/** On its own, so that importing it loads nothing of the command line's. */
function bundleLibrary(): Promise<rolldown.OutputChunk[]> {
  return bundle({ index: "src/index.ts" }, false);
}

async function bundle(
  input: Record<string, string>,
  codeSplitting: rolldown.OutputOptions["codeSplitting"],
): Promise<rolldown.OutputChunk[]> {
  const { output } = await rolldown.build({
    input,
    platform: "node",
    transform: { target: "node20" },
    // Its build for Node is CommonJS, which cannot be trimmed, and asks the environment about every token.
    resolve: { alias: { yaml: resolve("node_modules/yaml/browser/index.js"), "supports-color": false } },
    // Otherwise V8 compiles every CommonJS library at the start, used or not.
    optimization: { pifeForModuleWrappers: false },
    treeshake: { moduleSideEffects: [{ test: /node_modules\/smol-toml\//, sideEffects: false }] },
    output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", minify: true, comments: false, codeSplitting },
  });
  return output.filter((file) => file.type === "chunk");
}

/** With esbuild, which bundles style sheets too. Gives the files that went in. */
async function bundlePages(): Promise<string[]> {
  const { metafile } = await esbuild.build({
    entryPoints: { report: "src/report/html/browser/main.tsx", history: "src/report/history/browser/main.tsx" },
    outdir: "dist/browser",
    bundle: true,
    minify: true,
    metafile: true,
    format: "iife",
    target: "es2022",
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

/** GitHub runs the Action from the repository, so the npm package can do without what only the Action loads. */
function actionOnly(chunks: rolldown.OutputChunk[]): string[] {
  const needed = new Set(["cli.js"]);
  for (const file of needed) {
    const chunk = chunks.find(({ fileName }) => fileName === file);
    for (const next of chunk ? [...chunk.imports, ...chunk.dynamicImports] : []) needed.add(next);
  }
  return chunks.flatMap(({ fileName }) => (needed.has(fileName) ? [] : `/${fileName}`)).sort();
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
