import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../src/git/snapshot.ts";
import type { Files } from "../support/folders.ts";
import { loadWith } from "../support/load-suite.ts";

const FILES = { "app/a.js": "a", "app/test/a.test.js": "t", "app/.env": "e", "data/rows.csv": "1" };

async function taskWith(files: unknown, repository: Files = FILES, more = {}) {
  const { tasks } = await loadWith([{ id: "a", prompt: "Go.", files, rubric: [{ run: "true" }], ...more }], repository);
  return tasks[0]!;
}

test.for<[unknown, Record<string, string>]>([
  [["data", "app/a.js"], { "rows.csv": "1", "a.js": "a" }],
  ["data/rows.csv", { "rows.csv": "1" }],
  [{ to: "src/new.txt", text: "hi" }, { "src/new.txt": "hi" }],
  [{ from: "app", exclude: ["test/", ".*"] }, { "a.js": "a" }],
  [
    [
      { from: "data", to: "in" },
      { from: "app/a.js", to: "in/" },
      { to: "in/rows.csv", text: "2" },
    ],
    { "in/rows.csv": "2", "in/a.js": "a" },
  ],
])("files: %j", async ([files, expected]) => {
  const dir = (await taskWith(files)).files!;
  expect(Object.fromEntries(listFiles(dir).map((file) => [file, readFileSync(join(dir, file), "utf8")]))).toEqual(
    expected,
  );
});

test("only the files that are taken count towards the fingerprint", async () => {
  const of = async (changes: Files) =>
    (await taskWith({ from: "app", exclude: ["test"] }, { ...FILES, ...changes })).fingerprint;
  expect(await of({ "app/test/a.test.js": "changed" })).toBe(await of({}));
  expect(await of({ "app/a.js": "changed" })).not.toBe(await of({}));
});

test("a dataset's cells fill in inline text", async () => {
  const task = await taskWith(
    [{ to: "in.txt", text: "order {{n}}" }],
    { "rows.csv": "n\n7\n" },
    { prompt: "Do {{n}}.", dataset: { file: "rows.csv" } },
  );
  expect(readFileSync(join(task.files!, "in.txt"), "utf8")).toBe("order 7");
});

test("`hidden` may lie in a folder that excludes it, and in no other", async () => {
  const more = { hidden: "app/test" };
  await expect(taskWith({ from: "app", exclude: ["test"] }, FILES, more)).resolves.toBeDefined();
  await expect(taskWith(["app"], FILES, more)).rejects.toThrow("the agent would see it");
});

test.for<[unknown, string]>([
  [{ to: "../a", text: "" }, "inside the workspace"],
  [
    [
      { to: "a", text: "" },
      { to: "a/b", text: "" },
    ],
    "both a file and a folder",
  ],
  [["app", "gone.txt"], '"gone.txt"'],
  [{ form: "app" }, 'Did you mean "from"?'],
])("files: %j is refused", async ([files, message]) => {
  await expect(taskWith(files)).rejects.toThrow(message);
});
