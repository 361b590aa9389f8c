import { describe, expect, test } from "vitest";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { anthropic } from "../../src/gateway/protocols/anthropic.ts";
import { protocolOf } from "../../src/gateway/protocols/index.ts";
import { firstDifference } from "../../src/gateway/replay/difference.ts";
import { Matcher } from "../../src/gateway/replay/matcher.ts";
import { partOf, shownIn } from "../../src/gateway/replay/shown.ts";

const clockAt = (time: string) => ({ from: Date.parse(time), to: Date.parse(time) + 90_000, offset: 0 });
const CLOCKS = { recorded: clockAt("2026-12-29T12:23:00Z"), now: clockAt("2027-01-04T03:05:00Z") };
const matcherOf = ({ learning = false, varying = new Set<string>(), masks = [] as RegExp[] } = {}) =>
  new Matcher({ clocks: () => CLOCKS, masks, varying, learning });
const said = (text: string) => [partOf("message", text)];

/** What real programs printed in two runs of the same code. Each pair stands for a kind that docs/replay.md lists. */
const NOISE = [
  ["Today's date is 2026-12-29.", "Today's date is 2027-01-04."],
  ["Today's date is Tuesday, December 29, 2026 (formatted)", "Today's date is Monday, January 4, 2027 (formatted)"],
  ["Tue Dec 29 12:23:41 UTC 2026", "Mon Jan  4 03:05:09 UTC 2027"],
  ["Date: Tue, 29 Dec 2026 12:24:01 GMT", "Date: Mon, 04 Jan 2027 03:05:30 GMT"],
  ['{"at":"2026-12-29T12:23:10.123Z","ts":1798547000}', '{"at":"2027-01-04T03:05:11.900Z","ts":1799031910}'],
  ["✔ adds (0.812ms)\nℹ duration_ms 61.2", "✔ adds (11.03ms)\nℹ duration_ms 130.72"],
  ["  ✓ adds (3 ms)\nTime:        1.2 s, estimated 2 s", "  ✓ adds\nTime:        0.9 s"],
  ["===== 1 failed, 1 passed in 0.03s =====", "==== 1 failed, 1 passed in 10.31s ===="],
  ["added 52 packages in 900ms", "added 52 packages in 3s"],
  [
    "total 8\ndrwxr-xr-x 2 root root 4096 Dec 29 12:23 .\n-rw-r--r-- 1 root root    1 Dec 20 09:00 a.txt",
    "total 4\ndrwxr-xr-x 3 ci ci 60 Jan  4 03:05 .\n-rw-r--r-- 1 ci ci  1 Jan  4 03:01 a.txt",
  ],
  ["[main 3f9a1c2] Add a note", "[main b70e44d] Add a note"],
  [
    '{"chunk_id":"efc77d","wall_time_seconds":0.08,"output":"hi"}',
    '{"chunk_id":"665963","wall_time_seconds":1e-5,"output":"hi"}',
  ],
  [
    "\r  0     0    0     0    0     0      0      0 --:--:-- --:--:-- --:--:--     0\r100     4  100     4    0     0     26      0 --:--:-- --:--:-- --:--:--    26",
    "\r100     4  100     4    0     0     81      0 --:--:-- --:--:-- --:--:--    81",
  ],
  ["Device: 254,0\tInode: 2572768     Links: 1", "Device: 0,41\tInode: 2622        Links: 1"],
  [
    "root     15191  4.5  0.0  99460 19228 ?        S    12:23   0:00 python3 -m http.server",
    "root       733 14.3  0.1  99460 19376 ?        Rl   03:05   0:01 python3 -m http.server",
  ],
  ["hi\n<shellId: 5 completed with exit code 0>", "hi\n<shellId: 6 completed with exit code 0>"],
  ["Exit Code: 3\nProcess Group PGID: 16", "Exit Code: 3\nProcess Group PGID: 210"],
  ["Output: ok\nBackground PIDs: 101\nProcess Group PGID: 99", "Output: ok\nProcess Group PGID: 62"],
];
/** These count only once a replay on the same code has seen them vary. */
const LEARNED = [
  ["GET / 200 1.204 ms", "GET / 200 0.877 ms"],
  ["order 0b0e2c1a-51f3-4c7e-9d55-3a1f6c2e8b90 placed", "order f47ac10b-58cc-4372-a567-0e02b2c3d479 placed"],
  ["3fa9c21b Blue kettle, shipped", "7e04d8a6 Blue kettle, shipped"],
  ["time_total: 0.017144", "time_total: 0.038509"],
  ["/tmp/tmp.Xk29aPq0Lm", "/tmp/tmp.b7ZZr1uYtE"],
  ["Listening on localhost:41233 (pid 77)", "Listening on localhost:38001 (pid 81)"],
];

const DATA = `Run \`acme list --after CURSOR --limit 50\`, and wait 30s between pages. Requests time out after 2.5 seconds.
The job must be completed in 45s. Office hours are 09:00 to 17:30. Retry after 500ms.
timeout_ms: 3000
duration_ms: 250
Today's date is 2025-03-01 in this exercise. Refunds end on March 15, 2026, and the sale on 28/12/2026.
id,placed,total,status
1041,2026-12-28,19.99,shipped
1042,2026-12-29,250.00,open
1043,2026-11-03T08:15:00Z,7,open
{"pid": 4711, "port": 45000, "expires": 1790000000, "project": "123e4567-e89b-12d3-a456-426614174000"}
Serve it on http://localhost:38080 with version 2.14.1, pinned to a1b2c3d.
9fceb02 is the release
commit e83c5163316f89bfbde7d9ab23ca2e25604af290
-rw-r--r-- 1 root root 812 Dec 29 12:23 notes.txt
app          7  0.0  0.0      0     0 ?        S    00:00   0:00 node server.js --port 3000
3 passed, 1 failed in 0.03s
✔ adds 2 and 3 (0.812ms)`;

/** One conversation in each API. */
function requestsOf(system: string, result: string, schema: object, model: string, temperature: number) {
  const call = { id: "call_1", type: "function", function: { name: "bash", arguments: "{}" } };
  return Object.entries({
    "/v1/messages": {
      model,
      temperature,
      system,
      tools: [{ name: "bash", input_schema: schema }],
      messages: [{ role: "user", content: [{ type: "tool_result", tool_use_id: "call_1", content: result }] }],
    },
    "/responses": {
      model,
      temperature,
      instructions: system,
      tools: [{ type: "function", name: "bash", parameters: schema }],
      input: [{ type: "function_call_output", id: "x", call_id: "call_1", output: JSON.stringify({ output: result }) }],
    },
    "/chat/completions": {
      model,
      temperature,
      tools: [{ type: "function", function: { name: "bash", parameters: schema } }],
      messages: [
        { role: "system", content: system },
        { role: "assistant", tool_calls: [call] },
        { role: "tool", tool_call_id: "call_1", content: result },
      ],
    },
    [`/models/${model}:generateContent`]: {
      generationConfig: { temperature },
      systemInstruction: { parts: [{ text: system }] },
      tools: [{ functionDeclarations: [{ name: "bash", parametersJsonSchema: schema }] }],
      contents: [
        { role: "user", parts: [{ functionResponse: { id: "x", name: "bash", response: { output: result } } }] },
      ],
    },
  }).map(([path, json]) => {
    const route = { user: "", provider: "openai", baseUrl: "https://provider.example", keys: ["KEY"] };
    return shownIn({
      route,
      method: "POST",
      path,
      query: new URLSearchParams(),
      headers: {},
      json,
      protocol: protocolOf("POST", path),
    } as never);
  });
}

describe("matching", () => {
  test.for(NOISE)("takes %j and its next run for the same", ([before, after]) => {
    expect(matcherOf().matches(said(before), said(after))).toBe(true);
  });

  test.for(LEARNED)("masks %j only where it was seen to vary", ([before, after]) => {
    const varying = new Set<string>();
    expect(matcherOf({ varying }).matches(said(before), said(after))).toBe(false);
    expect(matcherOf({ varying, learning: true }).matches(said(before), said(after))).toBe(true);
    expect(matcherOf({ varying }).matches(said(before), said(after))).toBe(true);
  });

  test("never learns a plain number or a word, and takes the suite's mask for them", () => {
    for (const [before, after] of [
      ["price 123456", "price 987031"],
      ["it is cloudy", "it is stormy"],
    ]) {
      expect(matcherOf({ learning: true }).matches(said(before), said(after))).toBe(false);
    }
    expect(matcherOf({ masks: [/price \d+/g] }).matches(said("price 1 now"), said("price 22 now"))).toBe(true);
  });

  test("puts a new id where the model used the recorded one, and leaves the same number alone elsewhere", () => {
    const matcher = matcherOf({ learning: true });
    expect(matcher.matches(said("pid 77\n[main 3f9a1c2] Note"), said("pid 81\n[main b70e44d] Note"))).toBe(true);
    expect(matcher.translate("kill -9 77; head -77 x; git show 3f9a1c2")).toBe(
      "kill -9 81; head -77 x; git show b70e44d",
    );
    expect(matcher.matches(said("77 items"), said("81 items"))).toBe(false);
  });

  test("pairs the commits that set-up made by their order, in any form", () => {
    const hashes = (...digits: string[]) => digits.map((digit) => `${digit}a`.repeat(20));
    const matcher = matcherOf();
    matcher.pairCommits(hashes("1", "2"), hashes("3", "4"));
    const recorded = said("* main 2a2a2a2 Fix\nUpdating 1a1a1a1a1..2a2a2a2a2");
    expect(matcher.matches(recorded, said("* main 3a3a3a3 Fix\nUpdating 3a3a3a3a3..4a4a4a4a4"))).toBe(false);
    expect(matcher.matches(recorded, said("* main 4a4a4a4 Fix\nUpdating 3a3a3a3a3..4a4a4a4a4"))).toBe(true);
  });

  test("takes Gemini CLI's skills in any order, and not with another description", () => {
    const partsOf = (names: string[], description: string, hasTool = true) => {
      const skills = names.map(
        (name) => `  <skill>\n    <name>${name}</name>\n    <description>${description}</description>\n  </skill>`,
      );
      const tool = {
        name: "activate_skill",
        description: `(Available: '${names.join("', '")}').`,
        parameters: { enum: names },
      };
      const text = `Call \`activate_skill\`.\n<available_skills>\n${skills.join("\n")}\n</available_skills>`;
      const request = {
        systemInstruction: { parts: [{ text }] },
        tools: [{ functionDeclarations: hasTool ? [tool] : [] }],
      };
      return JSON.stringify(protocolOf("POST", "m:generateContent")!.split(request));
    };
    expect(partsOf(["b", "c", "a"], "Pages")).toBe(partsOf(["a", "b", "c"], "Pages"));
    expect(partsOf(["b", "c", "a"], "Pages", false)).toBe(partsOf(["a", "b", "c"], "Pages", false));
    expect(partsOf(["b", "c", "a"], "Lists")).not.toBe(partsOf(["a", "b", "c"], "Pages"));
  });

  test("finds the first difference behind noise", () => {
    const [before, after] = [`${NOISE[0][0]}\nUse --after.\nEnd`, `${NOISE[0][1]}\nUse --cursor.\nOr not.\nEnd`];
    expect(firstDifference(matcherOf(), said(before), said(after))).toEqual({
      part: "message",
      before: "Use --after.",
      after: "Use --cursor.\nOr not.",
    });
  });

  test("masks none of 1,500 seeded edits to what the model is shown, amid noise and after learning", () => {
    const random = seededRandom(16);
    const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
    const replaceOne = (text: string, pattern: RegExp, edit: (found: string) => string) => {
      const { index, 0: found } = pick([...text.matchAll(pattern)]);
      return text.slice(0, index) + edit(found) + text.slice(index + found.length);
    };
    const otherDigit = (digit: string) => String((Number(digit) + 1 + Math.floor(random() * 9)) % 10);
    // The docs list these: in `ls -l`, all but a file's mode, size and name; a test runner's own timing; in `ps aux`,
    // all but the user and the command.
    const LISTED = /(?<=^app) .* 0:00(?= node)|(?<=^-rw-r--r-- )1|Dec 29 12:23(?= notes)|(?<=failed in )0\.03|0\.812/gm;
    const hidden = DATA.replaceAll(LISTED, (found) => "\0".repeat(found.length));
    const restore = (text: string) => text.replaceAll("\0", (_, at) => DATA[at]);
    const textEdits = {
      digit: () => restore(replaceOne(hidden, /\d/g, otherDigit)),
      date: () =>
        restore(
          replaceOne(hidden, /(?<=\d{4}-\d\d-)\d\d/g, (day) =>
            String(10 + ((Number(day) + 1 + Math.floor(random() * 17)) % 20)),
          ),
        ),
      flag: () => replaceOne(DATA, /--\w+/g, () => pick(["--cursor", "-n", "--Limit", ""])),
      letter: () =>
        restore(
          replaceOne(
            hidden.replace(/root root/, (found) => "\0".repeat(found.length)),
            /[a-y]/g,
            (letter) => String.fromCharCode(letter.charCodeAt(0) + 1),
          ),
        ),
      order: () => {
        const lines = DATA.split("\n");
        const at = Math.floor(random() * (lines.length - 1));
        return lines.toSpliced(at, 2, lines[at + 1], lines[at]).join("\n");
      },
    };
    const field = { type: "string", enum: ["a", "b"], description: "Waits 5s" };
    const schema = { type: "object", properties: { id: field, metadata: { maximum: 10 } }, required: ["id"] };
    const schemas = [
      { ...schema, required: [] },
      { ...schema, properties: { id: field } },
      { ...schema, properties: { metadata: { maximum: 10 }, id: field } },
      { ...schema, properties: { ...schema.properties, metadata: { maximum: "10" } } },
      ...[{ enum: ["b", "a"] }, { type: "number" }, { description: "Waits 6s" }].map((edit) => ({
        ...schema,
        properties: { ...schema.properties, id: { ...field, ...edit } },
      })),
    ];
    const noise = (side: number) => [...NOISE, ...LEARNED].map((pair) => pair[side]).join("\n");
    const shown = (
      side: number,
      { system = DATA, result = DATA, tool = schema as object, model = "m-4.1", heat = 1 } = {},
    ) => requestsOf(`${noise(side)}\n${system}`, `${noise(side)}\n${result}`, tool, model, heat);
    const recorded = shown(0);
    const varying = new Set<string>();
    for (const [api, parts] of shown(1).entries()) {
      expect(matcherOf({ varying, learning: true }).matches(recorded[api], parts)).toBe(true);
      expect(matcherOf({ varying }).matches(recorded[api], parts)).toBe(true);
    }

    const edits = [
      ...Object.values(textEdits).flatMap((edit) => [() => ({ system: edit() }), () => ({ result: edit() })]),
      () => ({ tool: pick(schemas) }),
      () => pick([{ model: `m-4.${2 + Math.floor(random() * 8)}` }, { heat: random() }]),
    ];
    const masked: object[] = [];
    let made = 0;
    while (made < 1500) {
      const edit = pick(edits)();
      if (Object.values(edit)[0] === DATA) continue;
      const api = made++ % 4;
      if (matcherOf({ varying }).matches(recorded[api], shown(1, edit)[api])) masked.push(edit);
    }
    console.log(`${masked.length} of ${made} edits were masked`);
    const lines = masked.flatMap((edit) =>
      String(Object.values(edit)[0])
        .split("\n")
        .filter((line) => !DATA.includes(line)),
    );
    expect({ count: masked.length, lines: [...new Set(lines)] }).toEqual({ count: 0, lines: [] });
  });
});

test("cache marks count only where the provider would refuse them", () => {
  const settingsWith = (marks: object[]) => {
    const content = marks.map((cache_control) => ({ type: "text", text: "Hi.", cache_control }));
    return anthropic.split({ model: "m", messages: [{ role: "user", content }] }).settings;
  };
  const usual = { type: "ephemeral" };
  expect(settingsWith([usual, usual, usual, { ...usual, ttl: "1h" }])).toEqual({ model: "m" });
  for (const marks of [Array(5).fill(usual), [{ type: "forever" }]])
    expect(settingsWith(marks)).not.toEqual({ model: "m" });
});
