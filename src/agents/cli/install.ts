import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import retry from "p-retry";
import { lock } from "proper-lockfile";
import { globSync } from "tinyglobby";
import { naturalOrder, once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { AgentOptions } from "../agent.ts";

type InstallOptions = Pick<AgentOptions, "cacheDir" | "signal" | "onStatus">;

export interface Installed {
  dir: string;
  version: string;
}

const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** Asked once in a run, so that a release between the two arms' set-ups cannot give them different versions. */
const resolved = new Map<string, Promise<string>>();

/** The folders of the versions that this process has asked for. */
const used = new Set<string>();

/** Installs an npm package once for each version. A folder that has its final name is complete. */
export async function install(name: string, wanted: string | undefined, options: InstallOptions): Promise<Installed> {
  const root = join(options.cacheDir, "agents", `${process.platform}-${process.arch}`, name);
  mkdirSync(root, { recursive: true });
  const version = wanted ?? (await once(resolved, root, () => latest(name, root, options.signal)));
  const dir = join(root, version);
  used.add(dir);
  if (existsSync(dir)) return { dir, version };

  options.onStatus(`Installing ${name} ${version}`);
  const release = await lockInstall(dir, options.signal);
  const partial = `${dir}_partial`;
  try {
    if (existsSync(dir)) return { dir, version };
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial);
    // Some CLIs put their binary in place with an install script, which newer npm runs only where it is named.
    writeFileSync(join(partial, "package.json"), JSON.stringify({ allowScripts: { [name]: true } }));
    const args = ["install", "--no-audit", "--no-fund", "--save-exact", `${name}@${version}`];
    await npm(args, partial, options.signal, `cannot install ${name} ${version}`);
    renameSync(partial, dir);
    return { dir, version };
  } finally {
    rmSync(partial, { recursive: true, force: true });
    await release();
  }
}

/** Removes the other versions, which take hundreds of megabytes each. A job that ran no CLI cannot tell which are needed. */
export function pruneUnusedVersions(cacheDir: string): void {
  if (used.size === 0) return;
  const search = { cwd: join(cacheDir, "agents"), onlyDirectories: true, absolute: true, expandDirectories: false };
  for (const dir of globSync(["*/[^@]*/*", "*/@*/*/*"], search)) {
    if (!used.has(resolve(dir))) rmSync(dir, { recursive: true, force: true });
  }
}

async function latest(name: string, root: string, signal: AbortSignal): Promise<string> {
  const cached = readdirSync(root)
    .filter((entry) => !/(_partial|\.lock)$/.test(entry))
    .toSorted(naturalOrder)
    .at(-1);
  const failFast = cached === undefined ? [] : ["--fetch-retries=0", "--fetch-timeout=10000"];
  try {
    return await npm(["view", name, "version", ...failFast], root, signal, `cannot find the latest ${name}`);
  } catch (error) {
    if (cached === undefined || signal.aborted) throw error;
    return cached;
  }
}

async function lockInstall(dir: string, signal: AbortSignal): Promise<() => Promise<void>> {
  // A lock that is lost costs a second download at worst, which is no reason to crash.
  const take = (): Promise<() => Promise<void>> => lock(dir, { realpath: false, stale: 30_000, onCompromised() {} });
  return retry(take, { retries: INSTALL_TIMEOUT_MS / 500, factor: 1, minTimeout: 500, signal });
}

/** What npm needs to reach a registry. The packages' install scripts get none of the job's other secrets. */
const NPM_ENV = /^(PATH|HOME|TMPDIR|npm_config_.*|NODE_(EXTRA_CA_CERTS|AUTH_TOKEN)|NPM_TOKEN|SSL_CERT_.*|\w+_proxy)$/i;

async function npm(args: string[], cwd: string, signal: AbortSignal, problem: string): Promise<string> {
  const result = await execa("npm", args, {
    cwd,
    extendEnv: false,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => NPM_ENV.test(name))),
    stdin: "ignore",
    timeout: INSTALL_TIMEOUT_MS,
    cancelSignal: signal,
    reject: false,
  });
  signal.throwIfAborted();
  if (!result.failed) return result.stdout.trim();
  const cause = (result.stderr || String(result.shortMessage)).split("\n").slice(0, 6).join("\n");
  throw new InputError(`${problem}. Check agent.version, and that npm can reach its registry.\n${cause}`);
}
