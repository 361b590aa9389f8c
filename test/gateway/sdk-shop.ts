import { join } from "node:path";
import { build } from "rolldown";
import { onTestFinished } from "vitest";
import { ROOT, benchgate, repository } from "../support/cli.ts";
import { type Files, folder } from "../support/folders.ts";
import type { Play } from "../support/model/script.ts";
import { serveModel } from "../support/model/server.ts";
import { SHOP_FILES, SHOP_PLAYS, shopSuite } from "../support/replay-shop.ts";

export const KEY = "dummy-key-of-the-provider";
const KEYS = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY };

const { output } = await build({
  input: join(ROOT, "test/support/model/sdk-agent.ts"),
  platform: "node",
  write: false,
  logLevel: "silent",
  output: { codeSplitting: false, minify: true },
});
export const SDK_AGENT = output[0].code;

interface Parts {
  sdk?: "openai" | "anthropic";
  plays?: Play[];
  /** A model that outlasts the test. */
  shared?: Awaited<ReturnType<typeof serveModel>>;
  treatment?: (baseUrl: string) => object;
  suite?: object;
  files?: Files;
}

/** The shop, with an agent on a real SDK and a scripted model. */
export async function sdkShop({ sdk = "openai", plays = SHOP_PLAYS, shared, treatment, suite, files }: Parts = {}) {
  const model = shared ?? (await serveModel(plays));
  if (!shared) onTestFinished(model.close);
  const baseUrl = sdk === "openai" ? `${model.url}/v1` : model.url;
  const agent = { command: `node "$BENCHGATE_SOURCE/agent.mjs" ${sdk}`, provider: sdk, baseUrl };
  const text = shopSuite({ agent, ...treatment?.(baseUrl) }, suite);
  const repo = repository({ ...SHOP_FILES, "agent.mjs": SDK_AGENT, "evals/suite.yaml": text, ...files });
  const cache = folder();
  /** Gives what the model was asked meanwhile, too. */
  const run = async (args: string[], env: Record<string, string> = KEYS) => {
    const before = model.asked.length;
    const { exitCode, stdout, stderr } = await benchgate(
      repo.dir,
      [args[0]!, "evals", "--cache", cache, ...args.slice(1)],
      env,
    );
    return { exitCode, stdout, stderr, asked: model.asked.slice(before) };
  };
  return {
    ...repo,
    cache,
    run,
    record: (...flags: string[]) => run(["record", "--ref", "HEAD", ...flags]),
    gate: (env?: Record<string, string>) => run(["gate", "--base", "HEAD"], env),
    task: (id: string) => repo.result().tasks.find((task: { id: string }) => task.id === id),
  };
}
