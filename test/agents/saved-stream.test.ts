import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readStream } from "../../src/agents/saved-stream.ts";
import { CLI_NAMES } from "../../src/agents/schema.ts";
import { fromAtif } from "../../src/agents/trajectory/atif-read.ts";
import { toAtif } from "../../src/agents/trajectory/atif-write.ts";
import { callsOf } from "../../src/agents/trajectory/calls.ts";
import { frictionOf } from "../../src/agents/trajectory/friction.ts";
import { ROOT } from "../support/cli.ts";
import { placesIn } from "../support/damage.ts";

// What each real CLI printed for five scripted replies: a failing command, a skill, an MCP call, a write, an answer.
const parseStream = (text: string) => readStream(text)?.trajectory;
const saved = (name: string) => readFileSync(join(ROOT, `test/fixtures/streams/${name}.jsonl`), "utf8");
const linesOf = (name: string) => saved(name).trimEnd().split("\n");

describe.for(CLI_NAMES)("a saved stream of %s", (name) => {
  test("gives its steps, answer and tokens", () => {
    const { trajectory, ending } = readStream(saved(name), ["docs"])!;
    expect(ending).toBe("finished");
    expect(trajectory).toMatchObject({
      agent: { name },
      answer: "Done.",
      // Copilot CLI's stream has no tokens. Its fixture leaves out the events marked `ephemeral`.
      usage: name === "copilot" ? { inputTokens: null } : { inputTokens: 5000, cachedTokens: 1500, outputTokens: 250 },
    });
    expect(callsOf(trajectory)).toMatchObject([
      { tool: "bash", input: { command: 'echo "acme: unknown flag --cursor" >&2; exit 3' } },
      { skills: ["acme"] },
      { tool: "docs.search_docs", input: { query: "paging" } },
      { tool: "write", input: { path: expect.stringMatching(/out\.txt$/) } },
    ]);
    // Gemini's stream does not say that a command failed.
    const messages = name === "gemini" ? [] : ["acme: unknown flag --cursor"];
    expect(frictionOf(trajectory).map(({ message }) => message)).toEqual(messages);
  });

  test("reads the same with a byte order mark, Windows line ends and standard error mixed in", () => {
    const messy = `\uFEFF${linesOf(name).join("\r\nWarning: {noise\r\n\r\n")}`;
    expect(parseStream(messy)).toEqual(parseStream(saved(name)));
  });

  test("is not finished where it is cut short", () => {
    expect(readStream(saved(name).slice(0, -20))?.ending).toBe("error");
  });

  test("gives a trajectory that can be stored, whatever is done to its lines and fields", () => {
    const edit = fc.record({ line: fc.nat(), field: fc.nat(), value: fc.jsonValue({ maxDepth: 2 }) });
    const orders = fc.array(fc.constantFrom(...linesOf(name)), { minLength: 1, maxLength: 20 });
    const property = fc.property(orders, fc.array(edit, { maxLength: 12 }), (lines, edits) => {
      const events = lines.map((line) => JSON.parse(line));
      for (const { line, field, value } of edits) {
        const fields = placesIn(events[line % events.length]);
        const [holder, key] = fields[field % fields.length]!;
        holder[key] = structuredClone(value);
      }
      const trajectory = parseStream(events.map((event) => JSON.stringify(event)).join("\n"));
      if (!trajectory) return;
      expect(frictionOf(trajectory).length).toBeLessThanOrEqual(callsOf(trajectory)!.length);
      for (const figure of Object.values(trajectory.usage)) expect(figure ?? 0).toBeGreaterThanOrEqual(0);
      const stored = JSON.parse(JSON.stringify(trajectory));
      expect(fromAtif(JSON.parse(JSON.stringify(toAtif(trajectory))))).toEqual(stored);
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe("saved streams", () => {
  test("are not confused with other text", () => {
    expect(parseStream('{"task": "a", "outcome": "pass"}\nhello')).toBeUndefined();
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (text) => parseStream(text) === undefined),
      { seed: 4 },
    );
  });

  test("count a message's tokens once, though Claude Code repeats them on each of its blocks", () => {
    const [init, reply] = linesOf("claude-code");
    expect(parseStream([init, reply, reply].join("\n"))?.usage.inputTokens).toBe(1000);
  });

  test("have no cost where Claude Code only guessed one", () => {
    expect(parseStream(saved("claude-code"))?.usage.costUsd).toBeCloseTo(0.0147, 8);
    const guessed = saved("claude-code").replaceAll('"costBasis":"list"', '"costBasis":"unknown"');
    expect(parseStream(guessed)?.usage.costUsd).toBeNull();
  });

  test("are finished where the CLI got over its provider's trouble", () => {
    const lines = linesOf("codex");
    const trouble = '{"type":"error","message":"Reconnecting... 1/5 (unexpected status 503)"}';
    expect(readStream(lines.toSpliced(4, 0, trouble).join("\n"))?.ending).toBe("finished");
    expect(readStream([...lines.slice(0, 4), trouble].join("\n"))?.cause).toContain("503");
  });

  test("keep every call of a flood, and a bounded part of its text", () => {
    const call = (id: number) => ({ id: `${id}`, type: "command_execution", aggregated_output: "word ".repeat(4000) });
    const lines = Array.from({ length: 2000 }, (_, id) => JSON.stringify({ type: "item.completed", item: call(id) }));
    const trajectory = parseStream(lines.join("\n"))!;
    expect(trajectory.events).toHaveLength(2000);
    expect(JSON.stringify(trajectory).length).toBeLessThan(3_000_000);
  });
});
