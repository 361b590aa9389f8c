import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { BREAKS_B, product, suite } from "../support/product.ts";

describe("bad input exits 3 before any trial", () => {
  test("a library that is a link out of the repository", async () => {
    const repo = product({ "evals/suite.yaml": suite({ library: { path: "app" } }) });
    symlinkSync(folder({ "private.txt": "" }), join(repo.dir, "evals/app"));
    expect(await repo.run("run", "evals")).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/suite.yaml:\d+/),
    });
    expect(existsSync(join(repo.dir, ".benchgate/out/trials.jsonl"))).toBe(false);
  });

  test.for<[string, string[], string, Record<string, string>?]>([
    ["an unknown ref", ["gate", "evals", "--base", "nowhere"], "nowhere"],
    ["a ref that looks like a flag", ["gate", "evals", "--base=--upload-pack=touch x"], "--upload-pack"],
    ["a missing --base", ["gate", "evals"], "--base"],
    ["an unknown flag", ["gate", "evals", "--base", "HEAD", "--trails"], "--trails"],
    ["a shard out of range", ["gate", "evals", "--base", "HEAD", "--shard", "0/4"], "the first is 1"],
    ["a missing suite", ["gate", "eval", "--base", "HEAD"], "This repository has: evals/suite.yaml"],
    [
      "a misspelt key",
      ["gate", "evals", "--base", "HEAD"],
      "evals/suite.yaml:1:1",
      { "evals/suite.yaml": `nmae: x\n${suite()}` },
    ],
    [
      "an unset secret",
      ["run", "evals"],
      "SHOP_KEY is not set",
      { "evals/suite.yaml": suite({ treatment: { secrets: ["SHOP_KEY"] } }) },
    ],
    ["an unknown treatment", ["run", "evals", "--treatment", "curent"], 'Did you mean "current"?'],
    ["an output folder around the suite", ["run", "evals", "--out", "."], "inside --out"],
    [
      "an output folder with tracked files",
      ["gate", "evals", "--base", "HEAD", "--out", "agent.sh"],
      "git tracks agent.sh",
    ],
    ["a store with tracked files", ["gate", "evals", "--base", "HEAD", "--store", "agent.sh"], "git tracks agent.sh"],
    [
      "a store from a newer release",
      ["gate", "evals", "--base", "HEAD"],
      "Upgrade benchgate",
      { ...BREAKS_B, ".benchgate/store/benchgate-store.json": '{"format":2}' },
    ],
    [
      "a path that leaves the repository",
      ["run", "evals"],
      '"../../outside" leaves the repository',
      { "evals/suite.yaml": suite({ library: { path: "../../outside" } }) },
    ],
    ["nothing to certify", ["run", "evals", "--certify"], "floors"],
  ])("%s", async ([, args, message, files = {}]) => {
    const repo = product();
    repo.write(files);
    expect(await repo.run(...args)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
    expect(existsSync(join(repo.dir, ".benchgate/out/trials.jsonl"))).toBe(false);
  });
});
