import { expect, test } from "vitest";
import { tableOf } from "../docs/pages.ts";
import { SERVICES, hub } from "./rig/hub.ts";

/** The last column of the docs' table, as a workflow's `permissions`. */
function documented(event: string) {
  const row = tableOf("docs/github.md", "Events and permissions", "Event").find(([name]) =>
    name.includes(`\`${event}\``),
  )!;
  return Object.fromEntries([...row[2].matchAll(/`([\w-]+): (read|write)`/g)].map(([, name, level]) => [name, level]));
}

test("no call of any event is refused under the least permissions that the docs give for it", async () => {
  const github = await hub({ tasks: ["count", "sort"] });
  const run = async (job, more = {}) => {
    github.api.permissions = documented(job.name);
    const { log, warnings } = await github.run(job, { with: more });
    expect(log).not.toContain("not accessible");
    expect(warnings).toBe("");
  };
  await run(github.branchEvent());
  const pull = github.openPull({ broken: "count\n" });
  const first = pull.event();
  await run(first, { artifact: "true", comment: "never" });
  await run(pull.finishedEvent(first));
  await run(pull.queueEvent());
  pull.label();
  await run(pull.targetEvent(), SERVICES);
  await run(pull.event());
  pull.merge();
  await run(github.branchEvent("schedule"));

  const reached = [
    "actions/get-workflow-run",
    "issues/update-comment",
    "issues/list-for-repo",
    "repos/compare-commits-with-basehead",
  ];
  expect(github.api.calls).toEqual(expect.arrayContaining(reached));
});

test.for([
  ["ALLGREEN", 0],
  ["HEADGREEN", 1],
] as const)(
  "in a merge queue of the kind %s, a harmless change behind a harmful one exits %i",
  async ([grouping_strategy, code]) => {
    const github = await hub();
    github.api.rules.push({
      type: "merge_queue",
      parameters: { grouping_strategy, check_response_timeout_minutes: 60 },
    });
    const ahead = github.openPull({ broken: "count\n" }).queueEvent();
    const run = await github.run(github.openPull({ "notes.md": "" }).queueEvent(ahead.sha));
    expect([run.exitCode, run.warnings]).toEqual([code, ""]);
  },
);

test("a public repository with a private library uploads neither a report nor a record's log, unless told", async () => {
  const github = await hub({ tasks: ["count"] });
  const inputs = { "library-token": "ghp_library0token", artifact: "", cache: "true" };
  await github.run(github.branchEvent(), { with: inputs });
  expect(github.api.results).toMatchObject({ artifacts: [], caches: [] });
  await github.run(github.branchEvent(), { with: { ...inputs, artifact: "true" } });
  expect(github.api.results.artifacts).toHaveLength(1);
});
