import { defineConfig } from "oxlint";

/** The folders of src/, from the core to the entry points. A folder may import only those in the rows above its own. */
const LAYERS = [
  ["lib"],
  ["decide", "git"],
  ["scheduler", "agents"],
  ["grading"],
  ["suite"],
  ["results"],
  ["trial", "store"],
  ["report"],
  ["commands"],
  ["cli", "action"],
];

function importRules(folder: string, row: number) {
  const notYet = LAYERS.slice(row)
    .flat()
    .filter((other) => other !== folder);
  return [
    {
      regex: `^(\\.\\./)+(${notYet.join("|")})/`,
      message: "Imports run one way: see docs/architecture.md.",
    },
    ...(folder === "action" ? [] : [{ regex: "^@(actions|octokit)/", message: "Only src/action knows of GitHub." }]),
    ...(folder === "decide" ? [{ regex: "^node:", message: "src/decide does no I/O." }] : []),
  ];
}

export default defineConfig({
  plugins: ["typescript", "unicorn", "oxc", "import"],
  categories: { correctness: "error" },
  ignorePatterns: ["dist"],
  rules: {
    eqeqeq: ["error", "always", { null: "ignore" }],
    "import/no-cycle": "error",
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
    ...LAYERS.flatMap((folders, row) =>
      folders.map((folder) => ({
        files: [`src/${folder}/**`],
        rules: { "no-restricted-imports": ["error", { patterns: importRules(folder, row) }] as ["error", object] },
      })),
    ),
  ],
});
