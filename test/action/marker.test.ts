import { hash } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readMarker, writeMarker } from "../../src/action/marker.ts";
import { RUNS, mutatedJson } from "../support/damage.ts";

function markerOf(tasks: string[]) {
  const ledger = { label: null, shown: tasks.map((task) => ({ kind: "task", task })), accepted: [] };
  return { path: "suites/sdk", variant: "", name: "sdk", run: { id: 7, attempt: 1 }, head: "abc", ledger };
}

const line = (bytes: Uint8Array) => `<!-- benchgate 1 ${Buffer.from(bytes).toString("base64")} -->`;

test("a marker comes back whole after any text, even a false marker, and after GitHub's editor adds CRLF", () => {
  const text = fc.string({ unit: "binary" });
  const property = fc.property(text, fc.array(text), (body, tasks) => {
    const written = `${body}\n${writeMarker(markerOf(["false"]))}\r\n\r\n${writeMarker(markerOf(tasks))}\r\n`;
    expect(readMarker(written)).toEqual(markerOf(tasks));
  });
  fc.assert(property, { seed: 1 });
});

test("a damaged marker, or one that unpacks without end, is not a marker", () => {
  const bytes = fc.oneof(
    fc.uint8Array(),
    fc.json().map((json) => deflateRawSync(json)),
  );
  fc.assert(
    fc.property(bytes, (data) => readMarker(line(data)) === undefined),
    { seed: 1 },
  );
  expect(readMarker(line(deflateRawSync(JSON.stringify(markerOf(["x".repeat(5_000_000)])))))).toBeUndefined();
});

test("a marker with odd values in it is not a marker, or one that can be written again", () => {
  const seen = new Set();
  const property = fc.property(
    mutatedJson(() => markerOf(["a", "b"])),
    (json) => {
      const marker = readMarker(line(deflateRawSync(json)));
      seen.add(marker !== undefined);
      if (marker) expect(readMarker(writeMarker(marker))).toEqual(marker);
    },
  );
  fc.assert(property, RUNS);
  expect(seen).toEqual(new Set([true, false]));
});

test("a marker holds a thousand regressions, and leaves room for the comment however many there are", () => {
  const tasks = (count: number) =>
    Array.from({ length: count }, (_, index) => `case-${hash("md5", `${index}`).slice(0, 16)}`);
  expect(readMarker(writeMarker(markerOf(tasks(1000))))).toEqual(markerOf(tasks(1000)));
  expect(writeMarker(markerOf(tasks(10_000))).length).toBeLessThanOrEqual(24_000);
});

test("a marker that the first release wrote is still read", () => {
  expect(
    readMarker(
      "<!-- benchgate 1 HczBCoMwEEXRf7nrQOmqML9SXIxm0GBMJRnbhfjvJa7e4h7eya6+ILQjubVHiyuBr9akxREIFN2sg7vUoyAnKSKvgLrbtjvyvAKLaUTQcSKQLc5WO806WkbKkXOgLZ9fQd4naypdu7Z+e48wVzPnGgI6Tba7ReQ9XNcf -->",
    ),
  ).toEqual(markerOf(["greet"]));
});
