import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CLI, benchgate } from "../support/cli.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { PAGES, blocksOf, example, namesIn, tableOf } from "./pages.ts";
import { shellIn } from "./shell.ts";

const cwd = mkdtempSync(join(tmpdir(), "benchgate-test-"));
const demo = join(cwd, "my demo");
let results;
const RUN_FILES = ".benchgate/store/runs/**/*.json";

beforeAll(async () => {
  const args = [CLI, "demo", "--keep", "my demo", "--out", "results", "--json"];
  results = JSON.parse((await execa(process.execPath, args, { cwd })).stdout);
  // A record's seeds follow from the id of the run before it, which holds the time of day.
  const [file] = globSync(RUN_FILES, { cwd: demo });
  const text = readFileSync(join(demo, file), "utf8");
  const { id } = JSON.parse(text);
  const fixed = id.replace(/-.*/, "-20260101T000000000Z-000000000000");
  writeFiles(demo, { [file]: null, [file.replace(id, fixed)]: text.replaceAll(id, fixed) });
});
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

type Reader = Awaited<ReturnType<typeof follow>>;

/** What a page says of its commands' results, checked once they have run. */
const THEN: Record<string, (reader: Reader) => void | Promise<void>> = {
  "docs/cli.md"({ printed }) {
    expect(printed[0].split("\n")[0]).toMatch(/regressed.*list-team-flags/);
  },

  "docs/tasks.md"({ json }) {
    const { tasks } = json(".benchgate/out/result.json");
    const ids = ["create-101", "create-102"].flatMap((id) => [id, `${id}~typos`]);
    expect(tasks.map(({ id }) => id).sort()).toEqual(ids);
    expect(tasks.map(({ arms }) => arms.echo.passed)).toEqual([1, 1, 1, 1]);
  },

  "docs/traces.md"({ read }) {
    expect(read(".benchgate/traces/drafts.yaml")).toContain("prompt: Who owns wish-list?");
  },

  "docs/verdict.md"({ printed }) {
    // The figures move with the machine's speed and the record's seeds, so only the words are compared.
    const wordsOf = (text: string) => text.replaceAll(/[<>]?[\d.]*\d(m?s|m \d+s|m)?/g, "#").replaceAll(/\s+/g, " ");
    for (const paragraph of example("docs/verdict.md", "tasks guarded").split("\n\n")) {
      expect(wordsOf(printed[0])).toContain(wordsOf(paragraph));
    }
  },

  async "docs/review.md"({ dir, read, sh }) {
    const rows: object[] = parse(read(".benchgate/review.csv"), { bom: true, columns: true });
    const marked = rows.map((row) => ({ ...row, correct: "no" }));
    writeFiles(dir, { ".benchgate/review.csv": stringify(marked, { header: true }) });
    expect(await sh(example("docs/review.md", "--marked"))).toMatch(/of bad answers.*10 trials marked, out of 10/s);
  },

  "docs/store.md"({ dir, json }) {
    const site = globSync("*", { cwd: join(dir, ".benchgate/history") });
    expect(site.sort()).toEqual(namesIn(tableOf("docs/store.md", "History", "File")));

    const [[marker, content], [path]] = example("docs/store.md", "runs/SUITE")
      .split("\n")
      .map((line) => line.split(/ +/));
    expect(json(`.benchgate/store/${marker}`)).toEqual(JSON.parse(content));
    const parts = { YYYYMM: "\\d{6}", COMMITTED: "\\d{8}T\\d{9}Z", STARTED: "\\d{8}T\\d{9}Z", ATTEMPTS: "\\d+" };
    const named = { ...parts, SUITE: "acme-\\w+", BRANCH: "main-\\w+", HASH: "\\w+" };
    const layout = new RegExp(`^.benchgate/store/${path.replaceAll(/[A-Z]+/g, (part) => named[part])}$`);
    const files = globSync(RUN_FILES, { cwd: dir });
    expect(files).toEqual(Array(2).fill(expect.stringMatching(layout)));

    const run = json(files[0]);
    expect(namesIn(tableOf("docs/store.md", "Format 1", "Key of a run"))).toEqual(
      [...Object.keys(run), "commitUrl", "excluded"].sort(),
    );
    expect(namesIn(tableOf("docs/store.md", "Format 1", "Key of a task"))).toEqual(
      [...Object.keys(run.arm.tasks[0]), "replayed"].sort(),
    );
  },
};

// guides.test.ts follows the guides, which start from an empty repository.
const REFERENCE = PAGES.filter((page) => !page.startsWith("docs/guides/"));

test.for(REFERENCE.filter((page) => page in THEN || blocksOf(page).some(({ language }) => language === "sh")))(
  "the commands of %s do what it says, in the repository that the demo keeps",
  async (page) => {
    const reader = await follow(page);
    await THEN[page]?.(reader);
  },
);

test("the demo blocks exactly the tasks that the change broke, and its repository can be broken further", async () => {
  const { harmless, harmful } = results;
  expect([harmless.verdict, harmful.verdict]).toEqual(["pass", "regression"]);
  const regressed = harmful.tasks.filter(({ status }) => status === "regressed").map(({ id }) => id);
  expect(regressed.sort()).toEqual(["launch-feature", "roll-out"]);

  const kept = copyOfDemo();
  const skill = "suites/acme/skills/acme/SKILL.md";
  writeFiles(kept, { [skill]: readFileSync(join(kept, skill), "utf8").split("## Frozen")[0] });
  const gate = await benchgate(kept, ["gate", "suites/acme", "--base", "main", "--json"]);
  expect(JSON.parse(gate.stdout).reasons).toContainEqual(
    expect.objectContaining({ kind: "critical", task: "frozen-flag" }),
  );
});

test("a gate's folder holds the files, and its result.json and log the fields, that the pages list", () => {
  const dir = join(cwd, "results/harmful");
  const files = globSync("*", { cwd: dir, onlyFiles: false, expandDirectories: false });
  expect(namesIn(tableOf("docs/results.md", "A run's files", "File"))).toEqual(files.sort());

  const { harmless: pass, harmful: block } = results;
  const onlySometimes = ["certificates", "load", "userCostUsd"];
  const fields = [...Object.keys({ ...pass, ...block }), ...Object.keys(block.arms.candidate), ...onlySometimes];
  const listed = namesIn(tableOf("docs/results.md", "`result.json`", "Field"));
  expect(new Set(listed.map((name) => name.replace("arms.*.", "")))).toEqual(new Set(fields));

  const log = readFileSync(join(dir, "trials.jsonl"), "utf8").trim().split("\n");
  const logged = log.flatMap((line) => Object.keys(JSON.parse(line)));
  expect(namesIn(tableOf("docs/results.md", "The log", "Field"))).toEqual(expect.arrayContaining(logged));
});

async function follow(page: string) {
  const dir = copyOfDemo();
  const sh = shellIn(dir);
  const printed: string[] = [];
  for (const { language, text, file, exit } of blocksOf(page)) {
    if (file) writeFiles(dir, { [file]: `${text}\n` });
    else if (language === "sh") printed.push(await sh(text, exit));
  }
  const read = (path: string) => readFileSync(join(dir, path), "utf8");
  return { dir, sh, printed, read, json: (path: string) => JSON.parse(read(path)) };
}

function copyOfDemo() {
  const dir = join(folder(), "my demo");
  cpSync(demo, dir, { recursive: true });
  return dir;
}
