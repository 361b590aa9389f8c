import { chmodSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isWithin } from "../../lib/input/paths.ts";
import { copyLargeTree, copyTree } from "../../lib/process/copy.ts";
import { holdsAtLeast } from "../../lib/process/folder-size.ts";
import type { Rig } from "../rig.ts";
import { canOverlay, mountOverlay, type Overlay } from "../sandbox/overlay.ts";
import { changesIn } from "./changes.ts";
import { diffOf } from "./diff.ts";
import { layOver, reclaimFolder } from "./lay.ts";

/** Below this a copy is about as quick as a mount, and behaves more like the disk. */
const FILES_WORTH_AN_OVERLAY = 1000;
/** Tools write these, in bulk. They would bury the agent's own work. */
const NOT_IN_DIFFS = new Set([".git", "node_modules", "__pycache__", ".venv", ".pytest_cache"]);

/** What workspaces start from. */
export interface Template {
  dir: string;
  method: "copy" | "large-copy" | "overlay";
}

export interface Workspace {
  /** A private folder that holds the workspace, with room for HOME and the like. */
  site: string;
  dir: string;
  overlay?: Overlay;
  /** Undoes what an agent can do to the folder itself: remove it, lock it, or put a link in its place. */
  reclaim(): void;
  diff(): string;
  changeAt(path: string): string | undefined;
  close(): Promise<void>;
}

export async function templateOf(rig: Rig, dir: string): Promise<Template> {
  if (!holdsAtLeast(dir, FILES_WORTH_AN_OVERLAY)) return { dir, method: "copy" };
  const overlays = rig.sandbox && (await canOverlay(rig.sandbox, dir, rig.newFolder()));
  return { dir, method: overlays ? "overlay" : "large-copy" };
}

/** A fresh workspace: the template, with `files` laid over it. */
export async function openWorkspace(rig: Rig, template?: Template, files?: string): Promise<Workspace> {
  const site = rig.newFolder();
  const dir = join(site, "workspace");
  let overlay: Overlay | undefined;
  const close = async (): Promise<void> => {
    await overlay?.close();
    await rig.trash.discard(site, template && !overlay ? "large" : "small");
  };
  try {
    if (template?.method === "overlay") overlay = await mountOverlay(rig.sandbox!, template.dir, join(site, "overlay"));
    // The link gives it the same path outside the sandbox as inside.
    if (overlay) symlinkSync(overlay.outside, dir);
    else if (template) await (template.method === "copy" ? copyTree : copyLargeTree)(template.dir, dir);
    else mkdirSync(dir);
    if (files) await layOver(files, dir);
  } catch (error) {
    await close();
    throw error;
  }

  const layers = [files, template?.dir].filter((layer) => layer !== undefined);
  const mayDiffer = overlay ? isCopiedUp(overlay) : layers.length > 0 ? isTouchedFromNow(site, dir) : () => true;
  return {
    site,
    dir,
    overlay,
    close,
    reclaim() {
      if (overlay) return chmodSync(dir, 0o755);
      reclaimFolder(site);
      reclaimFolder(dir);
    },
    diff: () =>
      diffOf(changesIn({ dir, layers, mayDiffer, includes: (_, name) => !NOT_IN_DIFFS.has(name) }), rig.redact),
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
function isTouchedFromNow(site: string, dir: string): (path: string, isFolder: boolean) => boolean {
  writeFileSync(join(site, "started"), "");
  const started = changeTimeOf(join(site, "started")) ?? 0;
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
