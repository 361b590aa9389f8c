import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refuseUnsupported } from "../commands/shared/exit.ts";
import type { CommandContext } from "../commands/shared/options.ts";
import { lineReporter } from "../commands/shared/reporter.ts";
import { recordOf } from "../lib/collections.ts";
import { type Api, openApi } from "./api/client.ts";
import { type Trigger, readTrigger } from "./event.ts";
import { type Identity, identityOf } from "./identity.ts";
import { type Inputs, readInputs } from "./inputs.ts";
import { print } from "./log.ts";
import { type GitAccess, findRemotes } from "./remotes.ts";
import { sandboxSetUp } from "./sandbox.ts";

const FOLDERS = ["out", "notice", "store", "cache", "recordings", "inbox", "ledger", "site"] as const;

/** One use of the Action in a workflow. */
export interface ActionStep {
  inputs: Inputs;
  trigger: Trigger;
  identity: Identity;
  api: Api;
  remotes: GitAccess;
  context: CommandContext;
  /** Outside the checkout, and emptied by the runner after the job. */
  dirs: Record<(typeof FOLDERS)[number], string>;
}

export async function openStep(signal: AbortSignal): Promise<ActionStep> {
  refuseUnsupported();
  const inputs = readInputs();
  const trigger = readTrigger();
  const cwd = process.env["GITHUB_WORKSPACE"] || process.cwd();
  const identity = identityOf(inputs, cwd);
  const remotes = await findRemotes(inputs, cwd);
  // Programs that the jobs start must not inherit the tokens, but trials need their values to redact them.
  const env = { ...process.env };
  for (const name of Object.keys(process.env)) if (/^INPUT_.*TOKEN$/.test(name)) delete process.env[name];
  const dirs = freshFolders(identity);
  return {
    inputs,
    trigger,
    identity,
    api: openApi(inputs.token),
    remotes,
    context: {
      cwd,
      env,
      signal,
      reporter: lineReporter(print),
      credentials: remotes.credentials,
      setUpSandbox: sandboxSetUp(signal),
    },
    dirs,
  };
}

function freshFolders({ slug }: Identity): ActionStep["dirs"] {
  const temp = process.env["RUNNER_TEMP"] || mkdtempSync(join(tmpdir(), "benchgate-action-"));
  const dirs = recordOf(FOLDERS, (name) => join(temp, "benchgate", slug, name));
  // An earlier step of this job may have used them. Its runs must not be pushed to another store.
  for (const dir of [dirs.store, dirs.inbox]) rmSync(dir, { recursive: true, force: true });
  return dirs;
}
