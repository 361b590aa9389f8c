import { defineConfig } from "oxlint";

/** The folders of src/, from the core to the entry points. A folder may import only those in the rows above its own. */
const LAYERS = [
  ["lib"],
  ["decide", "git"],
  ["scheduler", "agents"],
  ["grading", "gateway"],
  ["suite"],
  ["results"],
  ["trial", "store"],
  ["report"],
  ["commands"],
  ["cli", "action"],
];

/** The same order within a folder: each part may import only the parts before it. */
const PARTS: Record<string, string[]> = {
  lib: ["text", "input", "process"],
  report: ["scorecard", "html", "history"],
};

function importRules(folder: string, part?: string) {
  const row = LAYERS.findIndex((folders) => folders.includes(folder));
  const laterFolders = LAYERS.slice(row)
    .flat()
    .filter((other) => other !== folder);
  const parts = PARTS[folder] ?? [];
  const laterParts = part === undefined ? [] : parts.slice(parts.indexOf(part) + 1);
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...laterFolders, ...laterParts].join("|")})/`,
      message: "Imports run one way: see docs/architecture.md.",
    },
    ...(folder === "action" ? [] : [{ regex: "^@(actions|octokit)/", message: "Only src/action knows of GitHub." }]),
    ...(folder === "decide" ? [{ regex: "^(node:|execa$)|/lib/process/", message: "src/decide does no I/O." }] : []),
  ];
  return {
    files: [part === undefined ? `src/${folder}/**` : `src/${folder}/${part}/**`],
    rules: { "no-restricted-imports": ["error", { patterns }] as ["error", object] },
  };
}

export default defineConfig({
  plugins: ["typescript", "unicorn", "oxc", "import"],
  categories: { correctness: "error" },
  ignorePatterns: ["dist"],
  rules: {
    eqeqeq: ["error", "always", { null: "ignore" }],
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
  },
  overrides: [
    {
      files: ["src/**"],
      rules: {
        "typescript/explicit-module-boundary-types": "error",
        "typescript/no-explicit-any": "error",
        "typescript/no-misused-promises": "error",
      },
    },
    ...LAYERS.flat().map((folder) => importRules(folder)),
    ...Object.entries(PARTS).flatMap(([folder, parts]) => parts.map((part) => importRules(folder, part))),
    {
      files: ["src/decide/**"],
      rules: {
        "no-restricted-globals": ["error", "process", "fetch", "Date", "performance", "setTimeout", "console"],
        "no-restricted-properties": ["error", { object: "Math", property: "random" }],
      },
    },
  ],
});
