import fc from "fast-check";
import { expect, test } from "vitest";
import { collectOutput } from "../../../src/lib/process/output.ts";
import { excerpt } from "../../../src/lib/text/cut.ts";

function collect(text: string, chunkBytes: number) {
  const lines: string[] = [];
  const output = collectOutput((line) => lines.push(line));
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkBytes) output.add(Buffer.from(bytes.subarray(at, at + chunkBytes)));
  return { text: output.end(), lines };
}

test("text and lines come out whole, wherever the chunks are cut", () => {
  fc.assert(
    fc.property(fc.array(fc.string({ unit: "grapheme" })), fc.integer({ min: 1, max: 9 }), (lines, size) => {
      const text = lines.map((line) => `${line}\r\n`).join("");
      expect(collect(text, size)).toEqual({ text, lines });
    }),
    { seed: 1 },
  );
});

test("up to a megabyte is kept whole, and of more the start and the end", () => {
  const numbers = (count: number) => Array.from({ length: count }, (_, n) => `é${n}`).join("\n");
  expect(collect(numbers(120_000), 65_521).text === numbers(120_000)).toBe(true);
  const long = numbers(300_000);
  const { text, lines } = collect(long, 65_521);
  const [start, end] = text.split(/\n\[….*…\]\n/);
  expect([long.startsWith(start), long.endsWith(end), end.length > 400_000, lines.length]).toEqual([
    true,
    true,
    true,
    300_000,
  ]);
});

test("a line past the limit is dropped, and the next still arrives", () => {
  expect(collect(`${"x".repeat(17 << 20)}\nnext`, 65_536).lines).toEqual(["next"]);
});

test("an excerpt never keeps part of a word, which could be part of a secret", () => {
  const text = "some-long-token ".repeat(20);
  for (let most = 20; most < 100; most++) {
    expect(excerpt(text, most).replaceAll(/some-long-token|\[….*…\]|\s/g, "")).toBe("");
  }
});
