import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { serveModel } from "../support/model/server.ts";
import { SHOP_CHANGES, SHOP_PLAYS, tasksAsked } from "../support/replay-shop.ts";
import { KEY, sdkShop } from "./sdk-shop.ts";

const NO_KEY = { OPENAI_API_KEY: "" };

const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".br"))
    .map((name) => join(dir, name));

const shared = await serveModel(SHOP_PLAYS);
const kept = mkdtempSync(join(tmpdir(), "benchgate-test-"));
afterAll(() => {
  shared.close();
  rmSync(kept, { recursive: true });
});

describe("an agent on the real OpenAI SDK, with a scripted model", { timeout: 400_000 }, () => {
  let shop: Awaited<ReturnType<typeof sdkShop>>;
  // It is recorded once, and each test gets a copy of the store and the cache.
  beforeEach(async () => {
    shop = await sdkShop({ shared });
    const folders = { store: join(shop.dir, ".benchgate"), cache: shop.cache };
    if (readdirSync(kept).length > 0) {
      for (const [name, dir] of Object.entries(folders)) cpSync(join(kept, name), dir, { recursive: true });
      return;
    }
    const { exitCode, stderr, asked } = await shop.record();
    expect(exitCode, stderr).toBe(0);
    expect(asked).toHaveLength(2 * 5 * 2);
    for (const [name, dir] of Object.entries(folders)) cpSync(dir, join(kept, name), { recursive: true });
  }, 400_000);

  test("pays nothing for an unused skill's body and a refactor, and needs no key for that", async () => {
    shop.write(SHOP_CHANGES["an unused skill's body and a refactor"].files);
    const { exitCode, stderr, asked } = await shop.gate(NO_KEY);
    expect(exitCode, stderr).toBe(0);
    expect(asked).toEqual([]);
    expect(shop.result()).toMatchObject({ verdict: "pass", spent: { trials: 0, replays: 10, costUsd: 0 } });
    expect(shop.task("page")).toMatchObject({ status: "ok", replayed: true, candidate: { trials: 0 } });
    expect(shop.summary()).toContain("The model saw no difference in the 2 tasks");
    expect(shop.summary()).toMatch(/2 tasks replayed unchanged \(at least .*saved\)/);
  });

  test("runs every task for a changed description, and without a key names them", async () => {
    shop.write(SHOP_CHANGES["an unused skill's description"].files);
    expect(await shop.gate(NO_KEY)).toMatchObject({ exitCode: 2, asked: [] });
    expect(shop.result().headline).toMatch(/page.*order.* need a live run, and OPENAI_API_KEY is not set/);
    expect(tasksAsked((await shop.gate()).asked)).toEqual(["page", "order"]);
    expect(shop.task("order").replay.difference).toMatchObject({ step: 0, after: "refunds: Gives money back" });
  });

  test("blocks a break that the model never sees, on fresh live pairs", async () => {
    shop.write(SHOP_CHANGES["a break that the model never sees"].files);
    const { exitCode, asked } = await shop.gate();
    expect(exitCode).toBe(1);
    expect(tasksAsked(asked)).toEqual(["order"]);
    expect(shop.task("order")).toMatchObject({ status: "regressed", replay: { result: "broke" } });
    expect(shop.task("order").baseline.passed).toBeGreaterThan(1);
    expect(filesIn(join(shop.cache, "recordings")).filter((file) => file.includes("/change/"))).toEqual([]);
  });

  test("runs only the task that sees an edit to a tool's output, and shows the first difference", async () => {
    shop.write({ "shop.sh": "echo n/a > order.txt; echo Out of stock\n" });
    const { exitCode, asked } = await shop.gate();
    expect([exitCode, tasksAsked(asked)]).toEqual([1, ["order"]]);
    const difference = { step: 1, part: "message", before: "Ordered for 12", after: "Out of stock" };
    expect(shop.task("order")).toMatchObject({ replayed: false, replay: { result: "diverged", difference } });
    expect(shop.summary()).toMatch(
      /The agent saw this change\*\* at step 1, in `shop\.sh:1`:\s+```diff\n- .*\n\+ .*Out of stock/,
    );
  });

  test("keeps recordings compressed and without the key", () => {
    const files = filesIn(join(shop.cache, "recordings"));
    expect(files).toHaveLength(2);
    const text = files.map((file) => brotliDecompressSync(readFileSync(file))).join("");
    expect(text).toContain("Ordered");
    expect(text).not.toContain(KEY);
  });

  test("runs only the task that uses an edited skill, and reuses that run for a later push and the merge", async () => {
    shop.write(SHOP_CHANGES["a used skill's body"].files);
    const first = await shop.gate();
    expect([first.exitCode, tasksAsked(first.asked)]).toEqual([0, ["page"]]);
    const ranLive = shop.task("page").candidate.trials;

    shop.write({ "notes.txt": "A later push" });
    expect(await shop.gate()).toMatchObject({ exitCode: 0, asked: [] });
    expect(shop.task("page")).toMatchObject({ replayed: true, replay: { earlierPush: true } });

    shop.commit();
    const { exitCode, asked } = await shop.record();
    expect(exitCode).toBe(0);
    expect(tasksAsked(asked)).toEqual(["page"]);
    const stored = Math.max(1, 3 - ranLive);
    expect(shop.result().spent.trials).toBe(stored);

    // The same commit again can only be for drift. Its stored counts show that no replay was counted.
    expect(tasksAsked((await shop.record()).asked)).toEqual(["page", "order"]);
    expect([shop.task("page").stored.trials, shop.task("order").stored.trials]).toEqual([5 + stored, 5]);
  });

  test("runs a task live where its recordings are damaged or missing", async () => {
    const [cut, ...others] = filesIn(join(shop.cache, "recordings/base"));
    writeFileSync(cut!, readFileSync(cut!).subarray(0, 500));
    for (const file of others) rmSync(file);
    shop.write({ "notes.txt": "Another change" });
    const { exitCode, asked } = await shop.gate();
    expect(exitCode).toBe(0);
    expect(tasksAsked(asked)).toHaveLength(2);
    expect(shop.summary()).toMatch(/the recordings are damaged/);
  });
});
