import { chmodSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import * as rolldown from "rolldown";
import { suiteJsonSchema } from "../src/suite/json-schema.ts";
import { noticesOf } from "./notices.ts";

const CLI = resolve("src/cli/main.ts");

/** Left alone, a gate's code would lie in some 90 chunks, and opening them would take a fifth of a skipped run. */
const CHUNKS: rolldown.CodeSplittingGroup[] = [
  // What the command line imports at once stays apart, so that `--help` does not load the gate.
  {
    debugName: "start",
    name: (id, graph) => (graph.getModuleInfo(id)?.importers.includes(CLI) ? "start" : null),
    priority: 1,
  },
  // A group takes all that its files import.
  { name: "gate", test: /src\/commands\/gate\/gate\.ts$/ },
];

rmSync("dist", { recursive: true, force: true });
const [programs, library, report, history] = await Promise.all([
  bundleForNode({ cli: CLI, action: "src/action/main.ts" }, { groups: CHUNKS }),
  // On its own, so that importing it loads nothing of the command line's.
  bundleForNode({ index: "src/index.ts" }, false),
  bundlePage("report", "src/report/html/browser/main.tsx"),
  bundlePage("history", "src/report/history/browser/main.tsx"),
  declareTypes(),
]);
requireMatches(programs);
chmodSync("dist/cli.js", 0o755);
writeFileSync(
  "dist/THIRD-PARTY.txt",
  noticesOf([...programs, ...library, report, history].flatMap((chunk) => chunk.moduleIds)),
);
writeFileSync("dist/.npmignore", actionOnly(programs).join("\n"));
mkdirSync("schema", { recursive: true });
writeFileSync("schema/suite.schema.json", `${JSON.stringify(suiteJsonSchema(), null, 2)}\n`);

async function bundleForNode(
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

/** After a rename, a pattern would otherwise stop matching in silence. */
function requireMatches(chunks: rolldown.OutputChunk[]): void {
  const files = chunks.flatMap((chunk) => chunk.moduleIds);
  for (const { test } of CHUNKS) {
    if (test instanceof RegExp && !files.some((file) => test.test(file))) {
      throw new Error(`No bundled file matches ${test}. Update CHUNKS in scripts/bundle.ts.`);
    }
  }
}

/** Writes a page's script, and one style sheet of those that it imports, in their order. */
async function bundlePage(name: string, input: string): Promise<rolldown.OutputChunk> {
  const { output } = await rolldown.build({
    input,
    platform: "browser",
    transform: { target: "es2022" },
    // Rolldown bundles no CSS. Left in as empty modules, the sheets are still listed in the chunk.
    plugins: [
      {
        name: "style-sheets",
        load: (id) => (id.endsWith(".css") ? { code: "", moduleType: "js", moduleSideEffects: "no-treeshake" } : null),
      },
    ],
    output: { file: `dist/browser/${name}.js`, format: "iife", minify: true, comments: false },
  });
  const sheets = output[0].moduleIds.filter((id) => id.endsWith(".css"));
  writeFileSync(`dist/browser/${name}.css`, sheets.map((sheet) => readFileSync(sheet, "utf8")).join("\n"));
  return output[0];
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
