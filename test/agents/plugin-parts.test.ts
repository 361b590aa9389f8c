import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { linkedFiles } from "../../src/agents/probe/linked-files.ts";
import { readPlugin } from "../../src/agents/probe/plugin.ts";
import { armOf } from "../../src/suite/arm.ts";
import { folder } from "../support/folders.ts";
import { loadWith } from "../support/load-suite.ts";

const hooks = (command: string, ...events: string[]) =>
  JSON.stringify({
    hooks: Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: "command", command }] }]])),
  });

test.for<[string, string[], string?]>([
  ["${CLAUDE_PLUGIN_ROOT}/gone.sh", ["Stop"], "its Stop hook runs `shop/gone.sh`, which does not exist"],
  ['python3 "${CLAUDE_PLUGIN_ROOT}/gone.py" --all', ["Stop"], "`shop/gone.py`, which does not exist"],
  ['"$CLAUDE_PLUGIN_ROOT"/plain.sh', ["Stop"], "is not executable"],
  ["true", ["SesionStart"], 'Did you mean "SessionStart"?'],
  ["true", ["preToolUse"], 'Did you mean "PreToolUse"?'],
  ["${CLAUDE_PLUGIN_ROOT}/run.sh", ["Setup"]],
  ["bash ${CLAUDE_PLUGIN_ROOT}/plain.sh", ["Stop"]],
  ["${CLAUDE_PLUGIN_ROOT}/gone.sh || true", ["Stop"]],
  ["date > ${CLAUDE_PLUGIN_ROOT}/log.txt", ["Stop"]],
  ["true", ["SessionStart", "sessionStart", "SomeLaterEvent"]],
])("the hook %s on %j has the problem %s", ([command, events, problem]) => {
  const dir = folder({ "shop/hooks/hooks.json": hooks(command, ...events), "shop/plain.sh": "", "shop/run.sh": "" });
  chmodSync(join(dir, "shop/run.sh"), 0o755);
  expect(readPlugin(dir, "shop").problems).toEqual(problem ? [expect.stringContaining(problem)] : []);
});

test("a hook's script may be missing until the build has run", () => {
  const dir = folder({ "shop/hooks/hooks.json": hooks("node ${CLAUDE_PLUGIN_ROOT}/dist/a.js", "Stop") });
  expect(readPlugin(dir, "shop", { isBuilt: false }).problems).toEqual([]);
});

test.for([
  ["SKILL.md", "[a](<../../tools/my file.md>)", "my file.md"],
  ["SKILL.md", "[a](../../tools/my%20file.md)", "my file.md"],
  ["SKILL.md", "Read ../../tools/café.md.", "café.md"],
  ["SKILL.md", "Run ${CLAUDE_SKILL_DIR}/../../tools/b.js", "b.js"],
  ["references/a.md", "From the skill's folder, run ../../tools/b.js", "b.js"],
  ["scripts/a.sh", 'node "$(dirname "$0")/../../../tools/b.js"', "b.js"],
  ["scripts/a.js", 'import "../../../tools/a.js";', "a.js,b.js"],
  ["SKILL.md", "See https://example.com/../../tools/b.js", ""],
])("a skill whose %s has %s refers to %j", ([file, text, wanted]) => {
  const tools = { "tools/my file.md": "", "tools/café.md": "", "tools/a.js": 'import "./b.js";', "tools/b.js": "" };
  const linked = linkedFiles(folder({ ...tools, [`skills/a/${file}`]: text! }), ["skills/a"]).get("skills/a")!;
  expect(linked.join().replaceAll("tools/", "")).toBe(wanted);
});

test("a file outside a plugin that its hook runs counts, whatever `paths` says", async () => {
  const files = {
    "p/shop/hooks/hooks.json": hooks("sh ${CLAUDE_PLUGIN_ROOT}/../../lib/a.sh", "Stop"),
    "lib/a.sh": "",
    "lib/b.sh": "",
  };
  const suite = await loadWith([{ id: "a", prompt: "Go.", rubric: [{ run: "true" }] }], files, {
    plugins: ["p/shop"],
    paths: ["p"],
  });
  const { counted } = armOf("a", suite.treatments["current"]!, suite.snapshot, suite.withheld);
  expect([...counted.keys()].sort()).toEqual(["lib/a.sh", "p/shop/hooks/hooks.json"]);
});
