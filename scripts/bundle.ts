import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const present = (entries: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(file)));

rmSync("dist", { recursive: true, force: true });

await build({
  entryPoints: present({ cli: "src/cli/main.ts", index: "src/index.ts", action: "src/action/main.ts" }),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: { js: 'import{createRequire as __require}from"node:module";const require=__require(import.meta.url);' },
});

await build({
  entryPoints: present({ report: "src/report/browser/main.tsx", history: "src/history/browser/main.tsx" }),
  outdir: "dist/browser",
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2022",
});
