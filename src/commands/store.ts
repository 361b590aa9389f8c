import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { checkRef, git } from "../git/git.ts";
import { InputError } from "../lib/input/errors.ts";
import { type SyncOptions, pullStore, pushStore } from "../store/branch.ts";
import type { CommandContext } from "./shared/options.ts";

export interface StoreSyncOptions {
  store: string;
  /** The name of one of this clone's remotes, a git URL or a path. */
  remote: string;
  storeBranch: string;
}

/** Returns the number of runs fetched. */
export async function pullCommand(
  options: StoreSyncOptions & { branch?: string; all?: boolean },
  context: CommandContext,
): Promise<number> {
  const depth = options.all ? "all" : "record";
  return pullStore({ ...(await syncOptions(options, context)), branch: options.branch, depth });
}

/** Returns the number of runs pushed. */
export async function pushCommand(options: StoreSyncOptions, context: CommandContext): Promise<number> {
  return pushStore(await syncOptions(options, context));
}

async function syncOptions(
  { store, remote, storeBranch }: StoreSyncOptions,
  context: CommandContext,
): Promise<SyncOptions> {
  const { cwd, credentials, signal } = context;
  return { dir: resolve(cwd, store), remote: await addressOf(remote, cwd), storeBranch, credentials, signal };
}

async function addressOf(remote: string, cwd: string): Promise<string> {
  if (remote.includes(":") && !remote.startsWith("-")) return remote;
  checkRef(remote);
  const named = await git(cwd)
    .raw("config", "--get", `remote.${remote}.url`)
    .catch(() => remote);
  const address = named.trim();
  if (address.includes(":")) return address;
  if (existsSync(resolve(cwd, address))) return resolve(cwd, address);
  throw new InputError(`There is no remote or folder "${address}" here. Give --remote a remote's name or a git URL.`);
}
