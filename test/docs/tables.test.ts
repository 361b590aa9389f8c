import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { FINDING_KINDS } from "../../src/commands/doctor/model.ts";
import { sampleSize } from "../../src/commands/review/sample.ts";
import { suiteSchema } from "../../src/suite/schema.ts";
import { TESTED_VERSIONS } from "../support/agent-versions.ts";
import { ROOT } from "../support/cli.ts";
import { example, namesIn, tableOf } from "./pages.ts";

const SUITE = JSON.parse(readFileSync(join(ROOT, "schema/suite.schema.json"), "utf8"));
const TASK = SUITE.properties.tasks.items.anyOf[0];
const CHECKS = TASK.properties.rubric.items.anyOf;
const DATASET = mapping(TASK.properties.dataset);
const PERTURB = mapping(TASK.properties.perturb);
const { gate: GATE, run: RUN } = SUITE.properties;

const KEYS: [page: string, heading: string, title: string, keys: string[]][] = [
  ["suite", "The suite file", "Key", keysOf(SUITE)],
  ["suite", "Treatments", "Key", keysOf(mapping(SUITE.properties.treatments.additionalProperties))],
  ["tasks", "Tasks", "Key", keysOf(TASK)],
  [
    "suite",
    "Settings",
    "Key",
    [...keysOf(GATE).map((key) => `gate.${key}`), ...keysOf(RUN).map((key) => `run.${key}`)],
  ],
  ["checks", "Checks", "Check", CHECKS.map((check) => keysOf(check)[0])],
  ["tasks", "Datasets", "Key of `dataset`", keysOf(DATASET)],
  ["tasks", "Datasets", "Key of `sample`", keysOf(mapping(DATASET.properties.sample))],
  ["tasks", "Perturbed prompts", "Key of `perturb`", keysOf(PERTURB)],
  ["tasks", "Perturbed prompts", "Kind", PERTURB.properties.kinds.items.enum],
  ["tasks", "Faults", "Key", keysOf(TASK.properties.faults.items)],
  ["limits", "Cost limits", "Key", keysOf(GATE.properties.maxIncrease)],
  ["limits", "Budgets", "Key", keysOf(GATE.properties.budget)],
  ["review", "Doctor", "Kind", [...FINDING_KINDS]],
];

test.for(KEYS)("docs/%s.md lists under %j every %s that there is, and no other", ([page, heading, title, keys]) => {
  expect(namesIn(tableOf(`docs/${page}.md`, heading, title))).toEqual(keys.toSorted());
});

test("the defaults on the pages are a suite's defaults", () => {
  const rows = tableOf("docs/suite.md", "Settings", "Key").filter(([key]) => key.startsWith("`run."));
  const run = Object.fromEntries(rows.map(([key, value]) => [key.slice("`run.".length, -1), parse(value)]));
  const { gate } = parse(example("docs/verdict.md", "alpha:"));
  const least = { name: "a", treatments: { a: {} }, tasks: [{}] };
  expect(Object.keys(run)).toEqual(keysOf(RUN));
  expect(suiteSchema.parse({ ...least, gate, run })).toEqual(suiteSchema.parse(least));
});

test("the agents' tested versions are those that the tests install", () => {
  const [versions] = tableOf("docs/agents.md", "The five CLIs", "");
  expect(versions).toEqual(["tested version", ...Object.values(TESTED_VERSIONS)]);
});

test("the sizes of a review's sample are those that it draws", () => {
  const rows = tableOf("docs/review.md", "Review a sample", "Trials");
  const numberOf = (cell: string) => (cell === "unlimited" ? Infinity : Number(cell.replace(",", "")));
  const drawn = rows.map(([trials]) => sampleSize({ margin: 0.03, confidence: 0.95 }, numberOf(trials)));
  expect(rows.map(([, size]) => numberOf(size))).toEqual(drawn);
});

test("the README's figures are the calibration's", () => {
  const measured = [
    ...tableOf("docs/calibration.md", "Against the targets", ""),
    ...tableOf("docs/store.md", "Measured", ""),
  ];
  const titles = [
    "typical drop caught, %",
    "broken task caught, %",
    "broad drop caught, %",
    "harmless change ends red, %",
    "drift ends red, %",
    "trials per task on a harmless change",
    "trials per task after a harmless merge",
  ];
  const figures = (row: string[]) => row.slice(1, 3).map((cell) => Number.parseFloat(cell).toFixed(1));
  expect(tableOf("README.md", "Figures and limits", "").map(figures)).toEqual(
    titles.map((title) => figures(measured.find(([each]) => each === title)!)),
  );
});

function keysOf({ properties }) {
  return Object.keys(properties);
}

/** Of a key that has a short form too, the long one. */
function mapping({ anyOf }) {
  return anyOf.find(({ properties }) => properties);
}
