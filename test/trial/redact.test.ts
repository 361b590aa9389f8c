import { execaSync } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { clip, excerpt } from "../../src/lib/text/cut.ts";
import { redactorOf } from "../../src/trial/redact.ts";
import { benchgate } from "../support/cli.ts";
import { OK, scripted } from "../support/trials.ts";

const KEY = "made/up+Zq9XkT 7Lw=Rb4VnPy";
const base64 = (text: string) => Buffer.from(text).toString("base64");

test("a secret reaches no file or stream of a run, in any form", async () => {
  const spill = `echo "$KEY"; printf %s "user:$KEY" | base64; echo '?k='$(printf %s "$KEY" | sed 's,/,%2f,; s,+,%2B,; s, ,+,')`;
  const steps = `{"model":"$KEY","steps":[{"tool":"bash","input":{"$KEY":"$KEY"},"error":"bad key $KEY"}]}`;
  const repo = scripted({
    tasks: {
      checked: [
        `(${spill}) | tee note "$(echo "$KEY" | base64)"; cat > "$BENCHGATE_REPORT" <<E\n${steps}\nE`,
        [{ run: "cat note; false" }, { answer: { equals: "x" } }],
      ],
      crashed: [`(${spill}) >&2; exit 1`, OK],
    },
    treatment: { secrets: ["KEY"] },
  });
  const { all, stdout, stderr } = await repo.once({ KEY });
  const marks = ["Zq9XkT", base64(`user:${KEY}`).slice(12, 24), base64(KEY).slice(8, 20)];
  const grep = execaSync("grep", ["-rlF", marks.join("\n"), ".benchgate"], { cwd: repo.dir, reject: false });
  expect(grep.stdout).toBe("");
  for (const mark of marks) expect(`${all}${stdout}${stderr}`).not.toContain(mark);
  for (const text of [repo.answerOf("checked"), repo.diffOf("checked"), repo.trialOf("crashed").cause]) {
    expect(text.match(/\[redacted\]/g)?.length).toBeGreaterThanOrEqual(3);
  }
});

test("a failed build's output is redacted", async () => {
  const repo = scripted({
    tasks: { a: ["true", OK] },
    treatment: { build: 'echo "got $KEY"; false', secrets: ["KEY"] },
  });
  expect((await repo.once({ KEY })).stderr).toContain("got [redacted]");
});

test("any secret is hidden in each encoding, whatever stands around it", () => {
  const secret = fc
    .string({ unit: "grapheme", minLength: 12, maxLength: 40 })
    .filter((text) => text.trim().length >= 12);
  const encodings = [
    (text: string) => text,
    encodeURIComponent,
    (text: string) => new URLSearchParams({ key: text }).toString(),
    (text: string) => JSON.stringify(text),
    (text: string) => Buffer.from(text).toString("hex"),
    (text: string) => Buffer.from(text).toString("base64url"),
    (text: string) => base64(text).replaceAll(/.{20}/g, "$&\n"),
    (text: string) => encodeURIComponent(base64(text)),
  ];
  fc.assert(
    fc.property(secret, fc.constantFrom("", "a", "ab"), fc.constantFrom("", "z"), (value, before, after) => {
      const redact = redactorOf([value]);
      for (const encode of encodings) {
        const rest = redact(encode(before + value.trim() + after)).replaceAll("[redacted]", "");
        expect(rest.length, rest).toBeLessThan(14);
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a long secret of many lines is hidden even when indented, and ordinary text is left alone", () => {
  const lines = Array.from({ length: 100 }, (_, line) => base64(`line ${line} of a made-up private key`.repeat(2)));
  const redact = redactorOf([lines.join("\n"), "1", ""]);
  expect(redact(`  ${lines[40]}\n  ${lines[41]}`)).toBe("  [redacted]\n  [redacted]");
  expect(redact("1 test passed")).toBe("1 test passed");
});

test("a change cannot get a secret through the library's setup, by naming it in a treatment of its own", async () => {
  const repo = scripted({ tasks: { a: ["true", OK] }, files: { "evals/app/a.txt": "a" } });
  const suite = parse(repo.read("evals/suite.yaml"));
  suite.treatments.other = { agent: { command: "true" }, secrets: ["OTHER"] };
  suite.gate = { treatment: "current" };
  suite.library = { path: "app", setup: 'echo "got ${OTHER:-nothing}" > got' };
  suite.tasks.push({ id: "added", prompt: "cat got", rubric: OK });
  repo.commit({ "evals/suite.yaml": stringify(suite) });
  await benchgate(repo.dir, ["gate", "evals", "--base", repo.first], { OTHER: "made-up-other-key" });
  expect(repo.answerOf("added")).toBe("got nothing\n");
});

test("no part of a secret is left where a cut went through it", () => {
  const secret = 'Tr0ub4dor, "horse" é battery,staple-91';
  const redact = redactorOf([secret]);
  for (const spelt of [secret, JSON.stringify(secret), encodeURI(secret)]) {
    const text = `${". ".repeat(20)}${spelt}${" .".repeat(200)} ${spelt}${" .".repeat(20)}`;
    for (let most = 70; most < 240; most++) {
      const cut = excerpt(text, most);
      for (const shown of [cut, cut.replaceAll("\n", " "), clip(text, most - 30)])
        expect(redact(shown)).not.toMatch(/Tr0ub|horse|batt|staple/);
    }
  }
});

test("a secret is hidden where a program wraps it, colours it, cuts it short or prints one part of it", () => {
  const random = "ZQXJ7h2KpW9vB4nT6yR8mC3dF5gL1aE0";
  const redact = redactorOf([
    `sk-ant-api03-${random}`,
    "postgres://postgres:Hunter%21two@db.example/shop",
    "mysql://root:password@db.example",
    '{"id":"robot","client_secret":"tiger-Lily"}',
    "Bearer abcDEF123456ghiJKL789",
  ]);
  for (let at = 1; at < random.length; at++) {
    for (const gap of ["\n", "\r\n    ", " │\n│ ", "\u001B[01;31m\u001B[K", "\\n"]) {
      expect(redact(`(sk-ant-api03-${random.slice(0, at)}${gap}${random.slice(at)})`)).toBe("([redacted])");
    }
  }
  expect(redact(`${random.slice(3, 20)} and Hunter!two, "tiger-Lily", abcDEF123456ghiJKL789`)).toBe(
    '[redacted] and [redacted], "[redacted]", [redacted]',
  );
  const ordinary = "Keys start with sk-ant-api03-. The password of postgres at db.example/shop is not the robot's.";
  expect(redact(ordinary)).toBe(ordinary);
});
