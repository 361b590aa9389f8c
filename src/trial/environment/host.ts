import { existsSync, mkdirSync, realpathSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { known } from "../../lib/collections.ts";
import { DISK_FULL, InputError } from "../../lib/input/errors.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { removeTrees } from "../../lib/process/remove.ts";
import { makeScratch } from "../../lib/process/scratch.ts";
import { MachineError } from "../../lib/process/system.ts";
import { endDaemons } from "../../lib/process/tree.ts";
import { type Redirects, redirectCheckout } from "./installed-checkout.ts";
import { type Sandbox, type SandboxOptions, openSandbox } from "./sandbox/bubblewrap.ts";
import { SharedPorts } from "./shared-ports.ts";
import { type Variables, inheritedFrom } from "./variables.ts";

const FULL_BYTES = MEGABYTE;
/** A program that hit a full disk may have cleared up after itself since. */
const NEARLY_FULL_BYTES = 512 * MEGABYTE;

/** Agent CLIs look for these in every folder above their workspace. */
const AGENT_SETTINGS = [
  ["CLAUDE.md", "CLAUDE.local.md", ".claude", ".mcp.json", "AGENTS.md", ".agents", ".codex"],
  ["GEMINI.md", ".gemini", ".opencode", "opencode.json", "opencode.jsonc"],
].flat();
/** git and Node look for these in the same way. */
const PROJECT_FOLDERS = [".git", "node_modules"];

export interface HostOptions extends SandboxOptions {
  /** The job's own working tree. */
  checkout: string;
  onStatus: (text: string) => void;
}

/** The machine that environments are made on. */
export interface Host {
  sandbox?: Sandbox;
  /** For the scorecard. `note` says what is missing, and how to get it. */
  status: { on: boolean; note?: string };
  /** Set where trials have no network of their own. */
  sharedPorts?: SharedPorts;
  /** What programs get of the job's variables. */
  inherited: Variables;
  redirects: Redirects;
  /** The suite's `run.readable`, and the home folder that they may lie in. */
  readable: { paths: string[]; home?: string };
  /** Makes an empty temporary folder. */
  newFolder(): string;
  /** Removes a folder while trials go on. It waits only where removal has fallen behind. */
  discard(folder: string): Promise<void>;
  /** A failure on a full disk says nothing about the agent. `said` is what the failing program printed. */
  refuseFullDisk(said: string): void;
  close(): Promise<void>;
}

/** `given` is a temporary folder that the caller removes. */
export async function openHost(given: string, options: HostOptions): Promise<Host> {
  const { env, checkout, hide, readable, onStatus } = options;
  const inherited = inheritedFrom(env);
  const redirects = redirectCheckout(checkout, join(given, "redirects"), inherited["PATH"]!, env["HOME"]);
  inherited["PATH"] = known([redirects.PATH, inherited["PATH"]]).join(delimiter);
  const shown = [...readable, ...Object.values(redirects)];
  const { sandbox, note } = await openSandbox(
    { ...options, hide: [...hide, given], readable: shown },
    join(given, "sandbox"),
  );

  const parent = sandbox ? undefined : parentAwayFromSettings();
  const moved = parent === undefined ? undefined : makeScratch(parent);
  const scratchDir = moved?.dir ?? realpathSync(given);
  const oneAtATime = "A trial listens on a port, and trials share this machine's ports. They now run one at a time";
  let removing = Promise.resolve();
  let folders = 0;
  return {
    sandbox,
    status: { on: sandbox !== undefined, ...(note !== undefined && { note }) },
    sharedPorts: sandbox?.openNetwork ? undefined : new SharedPorts(scratchDir, () => onStatus(oneAtATime)),
    inherited,
    redirects,
    readable: { paths: readable, home: env["HOME"] },
    newFolder() {
      const folder = join(scratchDir, String(folders++));
      mkdirSync(folder);
      return folder;
    },
    async discard(folder) {
      const earlier = removing;
      // What stays is tried again, and reported, when the scratch folder goes.
      removing = earlier.then(() => removeTrees(folder)).catch(() => {});
      await earlier;
    },
    refuseFullDisk(said) {
      const { bavail, bfree, bsize, ffree, files } = statfsSync(scratchDir);
      const free = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
      const isFull = free < (DISK_FULL.test(said) ? NEARLY_FULL_BYTES : FULL_BYTES) || (files > 0 && ffree === 0);
      if (isFull) throw new MachineError(`no space left for ${scratchDir}`, "ENOSPC");
    },
    async close() {
      endDaemons(scratchDir);
      await removing;
      await moved?.remove();
    },
  };
}

/** Without the sandbox, workspaces must not lie below the user's own settings. Undefined where the usual place will do. */
function parentAwayFromSettings(): string | undefined {
  const places = [tmpdir(), "/tmp", "/var/tmp"]
    .filter((place) => existsSync(place))
    .map((place) => realpathSync(place));
  const above = (dir: string, names: string[]): string | undefined =>
    names.map((name) => join(dir, name)).find((path) => existsSync(path)) ??
    (dir === dirname(dir) ? undefined : above(dirname(dir), names));
  const clean = places.filter((place) => !above(place, AGENT_SETTINGS));
  const best = clean.find((place) => !above(place, PROJECT_FOLDERS)) ?? clean[0];
  if (best !== undefined) return best === places[0] ? undefined : best;
  throw new InputError(
    `Without the sandbox, agents would read ${above(places[0]!, AGENT_SETTINGS)}, which lies above their workspaces. Set TMPDIR to a folder that has no agent settings above it.`,
  );
}
