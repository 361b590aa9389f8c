import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fileParts } from "../../../src/commands/bisect/file-parts.ts";
import { splitChange } from "../../../src/commands/bisect/split-change.ts";
import { hashFiles } from "../../../src/git/snapshot.ts";
import { armOf, changedFiles, treatmentOf } from "../../../src/suite/arm.ts";
import { loadSuite } from "../../../src/suite/load.ts";
import { type Files, folder, writeFiles } from "../../support/folders.ts";
import { suite } from "../../support/product.ts";
import { skill } from "../../support/replay-shop.ts";

const snapshotOf = (dir: string) => ({ dir, commit: null, files: hashFiles(dir), warnings: [] });

async function split(before: Files, after: Files, finish = (_base: string, _head: string) => {}) {
  const dirs = [before, after].map((files) => folder({ "suite.yaml": suite(), ...files }));
  finish(dirs[0], dirs[1]);
  const snapshots = dirs.map(snapshotOf);
  const suites = await Promise.all(snapshots.map((each) => loadSuite(each, "suite.yaml", undefined as never)));
  const [baseline, candidate] = suites.map((each, at) => armOf("arm", treatmentOf(each), snapshots[at], each.withheld));
  const change = await splitChange(
    { scratchDir: folder(), signal: new AbortController().signal },
    { baseline, candidate, headSuite: suites[1], change: { ...changedFiles(baseline, candidate), edits: [] } },
  );
  const labels = change.parts.map(
    ({ file, line, note }) => `${file}${line ? `:${line}` : ""}${note ? ` ${note}` : ""}`,
  );
  const only = (...wanted: string[]) =>
    change.armWith(
      wanted.map((start) => labels.findIndex((label) => label.startsWith(start))),
      "partial",
    );
  return { ...change, baseline, candidate, labels, only };
}

const PROSE = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\n";

test("every kind of change to a file is a part, and none or all of them give the two ends exactly", async () => {
  const both = { ".gitattributes": "* text eol=crlf ident\n", "run.sh": "true\n" };
  const { labels, only, armWith, baseline, candidate } = await split(
    { ...both, "old name.md": PROSE, gone: "bye\n", "a.png": "\0a", dos: "a\nb\nc\n", end: "$Id$", "was-file": "x\n" },
    {
      ...both,
      'né "w".md': PROSE.replace("two", "2"),
      "a.png": "\0b",
      dos: "a\r\nB\r\nc\r\n",
      end: "$Id$\n",
      "was-file/inner": "y\n",
    },
    (base, head) => {
      chmodSync(join(head, "run.sh"), 0o755);
      symlinkSync("dos", join(base, "link"));
      symlinkSync("end", join(head, "link"));
    },
  );
  expect(labels).toEqual([
    "a.png the whole file, which is binary or too large to split",
    "dos:2",
    "dos its line endings or encoding change",
    "end its line endings or encoding change",
    "gone the file is deleted",
    "link the link is changed",
    'né "w".md renamed from old name.md',
    'né "w".md:2',
    "run.sh its mode changes from 100644 to 100755",
    "was-file the file is deleted",
    "was-file/inner:1 the file is added",
  ]);
  expect((await armWith([], "none")).snapshot.files).toEqual(baseline.snapshot.files);
  expect((await armWith([...labels.keys()], "all")).snapshot.files).toEqual(candidate.snapshot.files);

  const { dir } = (await only("dos:2", 'né "w".md:2', "was-file/inner")).snapshot;
  expect(["dos", "old name.md", "was-file/inner"].map((file) => readFileSync(join(dir, file), "utf8"))).toEqual([
    "a\nB\nc\n",
    PROSE.replace("two", "2"),
    "y\n",
  ]);
});

test("any choice of hunks gives just those edits, whatever the line endings and the encoding", async () => {
  const [base, head] = [folder(), folder()];
  const style = fc.record({ ending: fc.constantFrom("\n", "\r\n"), isEnded: fc.boolean() });
  const edit = fc.record({ removed: fc.nat(2), added: fc.nat(2), isApplied: fc.boolean() });
  const edits = fc.array(
    edit.filter(({ removed, added }) => removed + added > 0),
    { minLength: 2, maxLength: 5 },
  );
  await fc.assert(
    fc.asyncProperty(edits, style, style, fc.boolean(), async (all, old, now, hasNewEndings) => {
      const text = (isApplied: (at: number) => boolean, { ending, isEnded }: typeof old) => {
        const lines = all.flatMap(({ removed, added }, at) => [
          ...(at > 0 ? [`kept \xE9 ${at}`, `kept too ${at}`] : []),
          ...Array.from({ length: isApplied(at) ? added : removed }, (_, n) => `${isApplied(at)} ${at} ${n}`),
        ]);
        return Buffer.from(lines.join(ending) + (isEnded ? ending : ""), "latin1");
      };
      const blobs = { before: text(() => false, old), after: text(() => true, now) };
      writeFiles(base, { f: blobs.before });
      writeFiles(head, { f: blobs.after });
      const store = { addBlob: async (content: Buffer) => content.toString("latin1") } as never;
      const entry = (side: keyof typeof blobs) => ({ path: "f", mode: "100644", blob: blobs[side].toString("latin1") });
      const { parts, entryWith } = fileParts(
        { before: entry("before"), after: entry("after") },
        { base: snapshotOf(base), head: snapshotOf(head), store },
      );
      const made = await entryWith((part) => all[parts.indexOf(part)]?.isApplied ?? hasNewEndings);
      const wanted = text((at) => all[at].isApplied, hasNewEndings ? now : old);
      expect(made!.blob.trimEnd()).toBe(wanted.toString("latin1").trimEnd());
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("each setting of the treatment is a part, and a skill that a glob finds follows its files", async () => {
  const treatment = (model: string, env: object) => ({ agent: { use: "codex", model }, env, skills: ["skills/*"] });
  const kept = { "skills/a/SKILL.md": skill("a", "A", "Do a.") };
  const { parts, only } = await split(
    { ...kept, "suite.yaml": suite({ treatment: treatment("large", { MODE: "safe" }) }) },
    {
      ...kept,
      "skills/b/SKILL.md": skill("b", "B", "Do b."),
      "suite.yaml": suite({ treatment: treatment("small", {}) }),
    },
  );
  expect(parts).toMatchObject([
    { file: "skills/b/SKILL.md" },
    { file: "suite.yaml", line: 6, removed: ["agent.model: large"], added: ["agent.model: small"] },
    { file: "suite.yaml", removed: ["env.MODE: safe"], added: [] },
  ]);
  const summary = async (label: string) => {
    const { agent, env, skills } = (await only(label)).treatment;
    return ["model" in agent && agent.model, env, skills];
  };
  expect(await summary("suite.yaml:6")).toEqual(["small", { MODE: "safe" }, ["skills/a"]]);
  expect(await summary("skills/b")).toEqual(["large", { MODE: "safe" }, ["skills/a", "skills/b"]]);
});
