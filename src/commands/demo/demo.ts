import { existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { InputError } from "../../lib/input/errors.ts";
import { makeScratch } from "../../lib/process/scratch.ts";
import { type Published, publish } from "../../report/publish.ts";
import { makeFolder } from "../../results/files.ts";
import { gateCommand } from "../gate/gate.ts";
import { recordCommand } from "../record.ts";
import { Interrupted } from "../shared/exit.ts";
import type { CommandContext } from "../shared/options.ts";
import { type ExampleChange, CHANGES, EXAMPLE_SUITE, REPLAY_SUITE, makeExample } from "./example.ts";
import { serveScriptedModel } from "./scripted-model.ts";

export interface DemoOptions {
  /** Where the repository is made, and stays. */
  keep?: string;
  /** Gets a folder of outputs for each change. */
  out?: string;
  concurrency?: number;
}

export interface Gated {
  change: ExampleChange;
  /** It has a `dir` only where its files are kept. */
  run: Published;
}

/** Records the example's baseline, then gates a harmless change, a harmful one, and one that replay clears. */
export async function demoCommand({ keep, out, concurrency }: DemoOptions, given: CommandContext): Promise<Gated[]> {
  if (keep !== undefined) claim(resolve(given.cwd, keep), keep);
  const model = await serveScriptedModel();
  const scratch = makeScratch();
  const cwd = keep === undefined ? join(scratch.dir, "example") : resolve(given.cwd, keep);
  const outputs = out === undefined ? join(cwd, ".benchgate") : resolve(given.cwd, out);
  // The scripted agent is a Node program, and this Node may not be on PATH.
  const PATH = [dirname(process.execPath), given.env["PATH"]].filter(Boolean).join(delimiter);
  // It needs no certificates, and loading extra ones doubles the time that Node 20 takes to start.
  const env = { ...given.env, PATH, NODE_EXTRA_CA_CERTS: undefined, DEMO_MODEL_URL: model.url };
  const context = { ...given, cwd, env };
  const options = { suite: EXAMPLE_SUITE, store: ".benchgate/store", cache: join(scratch.dir, "cache"), concurrency };
  // Its scripted model ends with the demo, so its baseline is of no use afterwards.
  const apart = { store: join(scratch.dir, "store") };
  try {
    makeFolder(outputs);
    // The control decides nothing, and would add half as many trials again.
    await makeExample(cwd, CHANGES, { control: false });
    context.reporter.status("Recording the baseline of main");
    publish(await recordCommand({ ...options, out: ".benchgate/out", ref: "main" }, context));
    await recordCommand(
      { ...options, ...apart, suite: REPLAY_SUITE, out: join(scratch.dir, "out"), ref: "main" },
      context,
    );
    const gated: Gated[] = [];
    for (const change of CHANGES) {
      context.reporter.status(`Testing the ${change.branch} change`);
      const flags = {
        ...(change.suite === REPLAY_SUITE && apart),
        suite: change.suite,
        base: "main",
        head: change.branch,
        out: join(outputs, change.branch),
      };
      const run = publish(await gateCommand({ ...options, ...flags }, context));
      gated.push({ change, run: (keep ?? out) === undefined ? { ...run, dir: undefined } : run });
    }
    return gated;
  } catch (error) {
    throw given.signal.aborted ? new Interrupted("The demo was stopped.") : error;
  } finally {
    model.close();
    await scratch.remove();
  }
}

function claim(dir: string, shownAs: string): void {
  if (existsSync(dir) && (!statSync(dir).isDirectory() || readdirSync(dir).length > 0)) {
    throw new InputError("this is not an empty folder. Pass a new folder to --keep.", { file: shownAs });
  }
  makeFolder(dir);
}
