import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";

test("the line of the pull request that the agent saw gets a notice, and is in the comment", async () => {
  const github = await hub({ tasks: ["count"], treatment: { instructions: "broken" }, files: { broken: "a\nb\n" } });
  const pull = github.openPull({ broken: "a\ncount\n" });
  const run = await github.run(pull.event());

  expect(run.exitCode, run.log).toBe(1);
  expect(run.log).toMatch(/^::notice .*file=broken,line=2::.*count.*not proof/m);
  expect(pull.comments()[0].body).toContain("`broken:2`:\n\n```diff\n- b\n+ count\n```");
});
