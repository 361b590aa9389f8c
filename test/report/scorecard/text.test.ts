import fc from "fast-check";
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { type Token, marked } from "marked";
import { expect, test } from "vitest";
import { regressed } from "../../../bench/report/synthetic-run.ts";
import { jsonText, oneLine } from "../../../src/lib/text/escape.ts";
import { code, paragraph, table } from "../../../src/report/scorecard/document.ts";
import { markdownOf } from "../../../src/report/scorecard/markdown.ts";
import { terminalOf } from "../../../src/report/scorecard/terminal.ts";
import { HOSTILE, drawn, failing, trialsOf } from "./runs.ts";

const COMMAND = /^\s*::|##\[/m;
const CONTROL = /[^\P{Cc}\n\t]|\u202e/u;
const PIECES = [..."\\`*_[]()<>|~#@:&$!-+=. \n".split(""), "a", "1", "www.", "://", "```", "\u001b", "\r", "中", "1. "];
const texts = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 }).map((pieces) => pieces.join(""));
const SEEDED = { seed: 1, numRuns: 2000 };

function tokensOf(markdown: string) {
  const all: Token[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => void all.push(token));
  return all;
}

test("names and output that look like markup, mentions or commands stay text in every output", async () => {
  const { summary, terminal, junit, json, result } = await drawn({
    tasks: HOSTILE.map((id) => ({ id, tags: [id], status: "regressed" })),
    trials: HOSTILE.map((id) =>
      trialsOf(id, "candidate", "F", { ...failing(id, `${id}\n`.repeat(30)), tools: { [id]: 1 } }),
    ),
    reasons: [
      ...HOSTILE.map(regressed),
      { kind: "build", verdict: "pass", text: HOSTILE.join(" "), output: HOSTILE.join("\n") },
    ],
    header: { suite: { name: HOSTILE.join(""), version: HOSTILE[2]!, path: null }, alerts: HOSTILE, warnings: HOSTILE },
  });

  const tokens = tokensOf(summary);
  expect(tokens.filter(({ type }) => ["link", "image", "em", "del"].includes(type))).toEqual([]);
  const html = marked.parse(summary, { async: false });
  expect(html).not.toMatch(/<img|<\/script|<strong>bold/);
  expect(html.split("<details>").length).toBe(html.split("</details>").length);
  expect(html.replace(/<code.*?<\/code>/gs, "")).not.toMatch(/@octocat|#12|:tada:/);
  expect(summary).not.toMatch(/^\s*::/m);

  for (const text of [terminal, json]) expect(text).not.toMatch(COMMAND);
  for (const text of [summary, terminal, junit, json]) {
    expect(text).not.toMatch(CONTROL);
    expect(text).toContain("分页订单");
  }
  expect(XMLValidator.validate(junit)).toBe(true);
  const cases = new XMLParser({ ignoreAttributes: false }).parse(junit).testsuites.testsuite.testcase;
  expect(cases.map((each: Record<string, string>) => each["@_name"])).toEqual(HOSTILE.map((id) => oneLine(id)));
  expect(result.tasks.map(({ id }: { id: string }) => id)).toEqual(HOSTILE);
});

test("any text in a paragraph renders as that text and nothing else", () => {
  fc.assert(
    fc.property(texts, (text) => {
      const html = marked.parse(markdownOf([paragraph([text])]), { async: false });
      const words = html
        .replace(/<\/?(p|code)>/g, "")
        .replaceAll("&lt;", "‹")
        .replaceAll("&gt;", "›")
        .replaceAll("&amp;", "&");
      expect(words.trim()).toBe(oneLine(text).replaceAll("<", "‹").replaceAll(">", "›"));
    }),
    SEEDED,
  );
});

test("no text in a cell can leave it", () => {
  fc.assert(
    fc.property(texts, texts, (a, b) => {
      const markdown = markdownOf([table([{ title: "x" }, { title: "y" }], [[["k", code(a), b], ["end"]]])]);
      const html = marked.parse(markdown, { async: false });
      expect(html.replace(/<\/?code>/g, "")).toMatch(/<tbody><tr>\n<td>[^<]*<\/td>\n<td>end<\/td>\n<\/tr>\n<\/tbody>/);
    }),
    SEEDED,
  );
});

test("no text, however it wraps, reaches a log as a command or a control code", () => {
  fc.assert(
    fc.property(texts, texts, fc.integer({ min: 6, max: 30 }), (a, b, width) => {
      const blocks = [
        paragraph([a, b]),
        table(
          [{ title: a }, { title: b }],
          [
            [
              [a, b],
              [b, a],
            ],
          ],
        ),
        { kind: "output" as const, text: a },
      ];
      for (const text of [terminalOf(blocks, { color: false, width }), jsonText({ [a]: b }, 2)]) {
        expect(text).not.toMatch(COMMAND);
        expect(text).not.toMatch(CONTROL);
      }
    }),
    SEEDED,
  );
});

test("figures too wide for the screen go on in a second table", () => {
  const columns = ["arm", "first figure", "second figure"].map((title, i) => ({ title, numeric: i > 0 }));
  const text = terminalOf([table(columns, [[["a"], ["1"], ["2"]]])], { color: false, width: 20 });
  expect(text).toBe("arm  first figure\na               1\n\narm  second figure\na                2\n");
});

test("columns line up beside Chinese text", () => {
  const columns = [{ title: "task" }, { title: "n", numeric: true }];
  const text = terminalOf(
    [
      table(columns, [
        [["分页订单"], ["1"]],
        [["abcdefgh"], ["22"]],
      ]),
    ],
    { color: false, width: 80 },
  );
  expect(text).toBe("task       n\n分页订单   1\nabcdefgh  22\n");
});
