import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACKERS, zip } from "./zip.ts";

/** Input that must be refused before it takes time or memory. The tests weigh each, and the benchmark times it. */
export interface Bomb {
  what: string;
  /** Writes it into a folder, and gives the arguments that have benchgate read it there. */
  plant(dir: string): string[];
  message: RegExp;
}

/** A number stands for that many zero bytes. */
type Files = Record<string, string | Buffer | number>;

const MB = 1024 * 1024;
const INCLUDING = "name: s\ntreatments: { a: { agent: { command: cat } } }\ntasks: [{ include: 0.yaml }]";
const EXTENDING = "name: s\ntreatments: { a: { extends: b }, b: { extends: a } }\ntasks: [{}]";

export const BOMBS: Bomb[] = [
  suite("an alias bomb", /aliases expand/, () => doubling("[x]", (below) => `[${below}, ${below}]`)),
  suite("a merge bomb", /aliases expand/, () => doubling("{ x: y }", (below) => `{ <<: [${below}, ${below}] }`)),
  suite("an alias inside its own anchor", /no anchor &loop ends before this/, () => "tasks: &loop [*loop]"),
  suite("YAML of a million levels", /nested more than 64 levels/, () => "[".repeat(1_000_000)),
  suite("YAML of half a million items", /file is too large/, () => `[${"a, ".repeat(500_000)}]`),
  suite("an oversized suite", /over the limit of 2 MB/, () => `# ${"x".repeat(3_000_000)}`),
  suite("a cycle of extends", /a → b → a/, () => EXTENDING),
  suite("a cycle of includes", /0.yaml → 1.yaml → 0.yaml/, () => INCLUDING, {
    ...chain(1),
    "1.yaml": "- include: 0.yaml",
  }),
  suite("a chain of includes past the limit", /more than 16 files deep/, () => INCLUDING, chain(20)),
  suite("a bomb of includes", /included twice/, () => INCLUDING, { ...chain(14, 9), "14.yaml": "[]" }),
  results("a zip with one huge entry", /128 MB for one entry/, "log.eval", () => spaces(8, 1, 2000 * MB)),
  results("a zip with many large entries", /500 times its size/, "log.eval", () => spaces(93, 200, 32 * MB)),
  results("a zip that lies about its deflated size", /damaged/, "log.eval", () => spaces(8, 1, 100)),
  results("a zip that lies about its zstd size", /damaged/, "log.eval", () => spaces(93, 1, 100)),
  results("a zip of 60,000 empty entries", /not valid JSON/, "log.eval", () => zip(samples(60_000), 0)),
  results("a table of 2 GB", /over the limit of 64 MB/, "t.csv", () => 2048 * MB),
  results("JSON of 2 GB", /over the limit of 128 MB/, "t.json", () => 2048 * MB),
  results("JSON of a million levels", /200 levels of nesting/, "t.json", () => "[".repeat(1e6)),
  results("JSON of ten million values", /5,000,000 values/, "t.json", () => `[${"{},".repeat(1e7)}{}]`),
  results("CSV of too many rows", /200,000 rows/, "t.csv", () => `task,passed\n${"a,1\n".repeat(200_001)}`),
  results("JSON Lines of too many rows", /200,000 rows/, "t.jsonl", () => '{"task":"a","passed":1}\n'.repeat(200_001)),
];

function suite(what: string, message: RegExp, text: () => string, included: Files = {}): Bomb {
  return bomb(what, message, ["validate", "suite.yaml"], () => ({ "suite.yaml": text(), ...included }));
}

function results(what: string, message: RegExp, name: string, content: () => Files[string]): Bomb {
  return bomb(what, message, ["compare", name, name], () => ({ [name]: content() }));
}

function bomb(what: string, message: RegExp, args: string[], files: () => Files): Bomb {
  const plant = (dir: string): string[] => {
    for (const [name, content] of Object.entries(files())) {
      writeFileSync(join(dir, name), typeof content === "number" ? "" : content);
      if (typeof content === "number") truncateSync(join(dir, name), content);
    }
    return args;
  };
  return { what, message, plant };
}

/** Forty anchors, each made of the one before. */
function doubling(first: string, next: (below: string) => string): string {
  const levels = Array.from({ length: 40 }, (_, level) => `l${level + 1}: &l${level + 1} ${next(`*l${level}`)}`);
  return [`l0: &l0 ${first}`, ...levels].join("\n");
}

/** Files that each include the next, so many times. */
function chain(length: number, times = 1): Files {
  return Object.fromEntries(
    Array.from({ length }, (_, n) => [`${n}.yaml`, `- include: ${n + 1}.yaml\n`.repeat(times)]),
  );
}

/** Entries of 32 MB each, which claim to be of `size`. */
function spaces(method: 8 | 93, entries: number, size: number): Buffer {
  const packed = PACKERS[method](Buffer.alloc(32 * MB, " "));
  return zip(
    samples(entries).map((sample) => ({ ...sample, packed, size })),
    method,
  );
}

function samples(count: number): { name: string }[] {
  return Array.from({ length: count }, (_, id) => ({ name: `samples/${id}.json` }));
}
