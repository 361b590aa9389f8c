import { chmodSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isWithin } from "../../../lib/input/paths.ts";
import { holdsAtLeast } from "../../../lib/process/remove.ts";
import { copyLargeTree, copyTree } from "../../../lib/process/system.ts";
import type { Redact } from "../../redact.ts";
import type { Host } from "../host.ts";
import { canOverlay, mountOverlay, type Overlay } from "../sandbox/overlay.ts";
import { changesIn } from "./changes.ts";
import { copyOver, reclaimFolder } from "./copy-over.ts";
import { diffOf } from "./diff.ts";

/** Below this a copy is about as quick as a mount, and behaves more like the disk. */
const FILES_WORTH_AN_OVERLAY = 1000;
/** Tools write these, in bulk. They would bury the agent's own work. */
const NOT_IN_DIFFS = new Set([".git", "node_modules", "__pycache__", ".venv", ".pytest_cache"]);

/** What workspaces start from. */
export interface Template {
  dir: string;
  method: "copy" | "large-copy" | "overlay";
}

export interface WorkspaceSpec {
  template?: Template;
  /** A folder that is copied over the template. */
  files?: string;
  /** For `build` and `setup`: this folder itself is the workspace, and it stays. */
  inPlace?: string;
}

export interface Workspace {
  overlay?: Overlay;
  /** Copies a folder's files over it. */
  copyIn: (folder: string) => Promise<void>;
  /** Undoes what an agent can do to the folder itself: remove it, lock it, or put a link in its place. */
  reclaim(): void;
  diff: (redact: Redact) => string;
  /** One path, at or below this one, that was added, changed or removed. */
  changeAt: (path: string) => string | undefined;
  close(): Promise<void>;
}

export async function templateOf(host: Host, dir: string): Promise<Template> {
  if (!holdsAtLeast(dir, FILES_WORTH_AN_OVERLAY)) return { dir, method: "copy" };
  const overlays = host.sandbox && (await canOverlay(host.sandbox, dir, host.newFolder()));
  return { dir, method: overlays ? "overlay" : "large-copy" };
}

/** Makes a workspace in `root`, a private folder that goes when it is closed. */
export async function openWorkspace(
  host: Host,
  root: string,
  { template, files, inPlace }: WorkspaceSpec,
): Promise<Workspace> {
  const dir = inPlace ?? join(root, "workspace");
  let overlay: Overlay | undefined;
  const close = async (): Promise<void> => {
    await overlay?.close();
    await host.discard(root);
  };
  try {
    if (template?.method === "overlay")
      overlay = await mountOverlay(host.sandbox!, template.dir, join(root, "overlay"));
    // The link gives it the same path outside the sandbox as inside.
    if (overlay) symlinkSync(overlay.outside, dir);
    else if (template) await (template.method === "copy" ? copyTree : copyLargeTree)(template.dir, dir);
    else if (!inPlace) mkdirSync(dir);
    if (files) await copyOver(files, dir);
  } catch (error) {
    await close();
    throw error;
  }

  const layers = [files, template?.dir].filter((layer) => layer !== undefined);
  const mayDiffer = overlay ? isCopiedUp(overlay) : layers.length > 0 ? isTouchedFromNow(root, dir) : () => true;
  return {
    overlay,
    close,
    copyIn: (folder) => copyOver(folder, dir),
    reclaim() {
      if (overlay) return chmodSync(dir, 0o755);
      reclaimFolder(root);
      reclaimFolder(dir);
    },
    diff: (redact) =>
      diffOf(changesIn({ dir, layers, mayDiffer, includes: (_, name) => !NOT_IN_DIFFS.has(name) }), redact),
    changeAt(given) {
      const wanted = posix.join(".", given, ".").replace(/\/$/, "");
      const includes = (path: string): boolean => wanted === "." || isWithin(wanted, path) || isWithin(path, wanted);
      // A check rests on this, so it reads every byte: a folder moved into place keeps its files' times.
      for (const { path } of changesIn({ dir, layers, includes, mayDiffer: () => true })) return path;
      return undefined;
    },
  };
}

function isCopiedUp({ upper }: Overlay): (path: string) => boolean {
  return (path) => changeTimeOf(`${upper}/${path}`) !== undefined;
}

/** Every write moves a file's ctime, and no program can set it back. The disk's own clock says when "now" is. */
function isTouchedFromNow(root: string, dir: string): (path: string, isFolder: boolean) => boolean {
  writeFileSync(join(root, "started"), "");
  const started = changeTimeOf(join(root, "started")) ?? 0;
  return (path, isFolder) => isFolder || (changeTimeOf(`${dir}/${path}`) ?? Infinity) >= started;
}

function changeTimeOf(path: string): number | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.ctimeMs;
  } catch {
    // The agent locked a folder on the way, so it has been there.
    return Infinity;
  }
}
