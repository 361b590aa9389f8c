import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";
import { BOT, FORBIDDEN, Refusal, person } from "./rig/rest.ts";

test("the comment is found past the first page, and a person's or another bot's quote or copy of it is left alone", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  await github.run(pull.event());
  const { body } = github.api.comments.pop()!;
  const theirs = [body, body.replaceAll(/^/gm, "> "), ...Array(120).fill("Looks good.")];
  for (const text of theirs) github.api.comment(pull.number, person("reviewer"), text);
  github.api.comment(pull.number, { ...BOT, login: "echo[bot]" }, body);
  const own = github.api.comment(pull.number, BOT, body)!;
  pull.push({ broken: "", note: "fixed" });
  await github.run(pull.event());

  expect(pull.comments().map((comment) => comment.body)).toEqual([...theirs, body, own.body]);
  expect(own.body).toMatch(/^.*no regression/);
});

test("each suite has one comment, which a personal token finds again and which follows a moved suite", async () => {
  const github = await hub();
  const suite = github.files()["suites/sdk/suite.yaml"];
  github.remote.commit("main", { "suites/cli/suite.yaml": suite.replace('"sdk"', "cli") });
  github.api.caller = person("release-account");
  const pull = github.openPull({ "notes.md": "" });
  await github.run(pull.event());
  await github.run(pull.event(), { with: { suite: "suites/cli" } });
  // Two runs that began at once have each made one.
  github.api.comment(pull.number, github.api.caller, pull.comments()[0].body);
  pull.push({ "suites/sdk/suite.yaml": null, "evals/suite.yaml": suite, broken: "sort\n" });
  await github.run(pull.event(), { with: { suite: "./evals/" } });

  expect(pull.headlines()).toEqual([expect.stringMatching(/sdk.*regressed/), expect.stringContaining("cli")]);
});

test("a run that ends after a later one does not overwrite its comment", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  const older = pull.event();
  github.remote.git("branch", "kept", older.sha);
  pull.push({ broken: "", note: "fixed" });
  await github.run(pull.event());
  const late = await github.run(older, { attempt: 2 });

  expect(late.exitCode).toBe(1);
  expect(pull.headline()).toContain("no regression");
});

test("comment: changes keeps quiet on a plain pass, but never leaves a red comment on a green run", async () => {
  const github = await hub();
  const pull = github.openPull({ note: "" });
  const run = () => github.run(pull.event(), { with: { comment: "changes" } });
  await run();
  expect(pull.comments()).toEqual([]);
  pull.push({ broken: "count\n" });
  await run();
  expect(pull.headline()).toContain("regressed");
  pull.push({ broken: "" });
  await run();
  expect(pull.headlines()).toEqual([expect.stringContaining("no regression")]);
});

test("a rate limit and a server error are waited out", async () => {
  const github = await hub();
  const failing = (error: Refusal) => {
    const left = [error];
    return () => {
      if (left.length > 0) throw left.pop();
    };
  };
  const limit = new Refusal(403, "You have exceeded a secondary rate limit.", { "retry-after": "1" });
  github.api.before["issues/list-comments"] = failing(limit);
  github.api.before["issues/list-labels-on-issue"] = failing(new Refusal(502, "Server Error"));
  const pull = github.openPull({ "notes.md": "" });
  const run = await github.run(pull.event());

  expect(run.warnings).toBe("");
  expect(run.log).toContain("rate limit");
  expect(pull.comments()).toHaveLength(1);
});

test("a comment that cannot be posted changes no verdict, and only a real refusal blames the permissions", async () => {
  const github = await hub();
  const pull = github.openPull({ note: "" });
  github.api.before["issues/create-comment"] = () => {
    throw FORBIDDEN;
  };
  const refused = await github.run(pull.event());
  expect([refused.exitCode, refused.outputs.verdict]).toEqual([0, "pass"]);
  expect(refused.warnings).toContain("pull-requests: write");

  const reset = String(Math.round(Date.now() / 1000) + 3000);
  github.api.before["issues/list-comments"] = () => {
    throw new Refusal(403, "API rate limit exceeded", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset });
  };
  pull.push({ broken: "count\n" });
  const limited = await github.run(pull.event());
  expect([limited.exitCode, limited.outputs.verdict]).toEqual([1, "regression"]);
  expect(limited.warnings).toMatch(/rate limit exceeded\.$/);
  expect(limited.summary).toContain("regressed");
});

test("two suites that share a name keep two comments, which an app's token finds again", async () => {
  const github = await hub();
  github.remote.commit("main", { "suites/copy/suite.yaml": github.files()["suites/sdk/suite.yaml"] });
  github.api.caller = { ...BOT, login: "gate-app[bot]" };
  const pull = github.openPull({ "notes.md": "" });
  for (const suite of ["suites/sdk", "suites/copy", "suites/sdk"]) await github.run(pull.event(), { with: { suite } });

  expect(pull.comments()).toHaveLength(2);
});
