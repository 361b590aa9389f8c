import { chmodSync, cpSync, existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { known } from "../../../lib/collections.ts";
import { isWithin } from "../../../lib/input/paths.ts";
import { copyLargeTree, copyTree } from "../../../lib/process/system.ts";
import type { Redact } from "../../redact.ts";
import type { Host } from "../host.ts";
import { type Overlay, mountOverlay } from "../sandbox/overlay.ts";
import { isCache } from "./caches.ts";
import { changesIn } from "./changes.ts";
import { copyOver, reclaimFolder } from "./copy-over.ts";
import { diffOf } from "./diff.ts";
import { type Template, writeRelocated } from "./template.ts";

/** Tools write these, in bulk. They would bury the agent's own work. */
const NOT_IN_DIFFS = new Set([".git", "node_modules", "__pycache__", ".venv", ".pytest_cache"]);

export interface WorkspaceSpec {
  template?: Template;
  /** A folder that is copied over the template. */
  files?: string;
}

export interface Workspace {
  overlay?: Overlay;
  /** Copies a folder's files over it. */
  copyIn: (folder: string) => Promise<void>;
  /** What it holds now is what the agent finds, and so no change of the agent's. */
  markStart: () => void;
  /** Undoes what an agent can do to the folder itself: remove it, lock it, or put a link in its place. */
  reclaim(): void;
  diff: (redact: Redact) => string;
  /** One path, at or below this one, that was added, changed or removed. Caches count only where `globs` names them. */
  changeAt: (path: string, counts?: (path: string, isNew: boolean) => boolean, globs?: string[]) => string | undefined;
}

/** Makes `workspace` and `tools` in `root`. `enter` leads into the namespaces that an overlay must lie in. */
export async function openWorkspace(
  host: Host,
  root: string,
  { template, files }: WorkspaceSpec,
  enter?: string[],
): Promise<Workspace> {
  const [dir, relocated] = [join(root, "workspace"), join(root, "relocated")];
  const overlay =
    template?.method === "overlay"
      ? await mountOverlay(host.sandbox!, template.workspace, join(root, "overlay"), enter)
      : undefined;
  try {
    if (overlay) symlinkSync(overlay.outside, dir);
    else if (template) await (template.method ? copyLargeTree : copyTree)(template.workspace, dir);
    else mkdirSync(dir);
    if (template?.tools) await copyLargeTree(template.tools, join(root, "tools"));
    if (template?.madeAt?.files.length) {
      writeRelocated(template, root, relocated);
      await copyOver(relocated, root);
    }
    if (files) await copyOver(files, dir);
  } catch (error) {
    await overlay?.close();
    throw error;
  }

  const layers = known([files, join(relocated, "workspace"), template?.workspace]).filter((layer) => existsSync(layer));
  const removed = new Set<string>();
  const mayDiffer = overlay ? isCopiedUp(overlay) : layers.length > 0 ? isTouchedFromNow(root, dir) : () => true;
  const comparison = { dir, layers, removed, mayDiffer };
  return {
    overlay,
    copyIn: (folder) => copyOver(folder, dir),
    markStart() {
      const layer = join(root, "start");
      mkdirSync(layer);
      for (const { path, after } of Array.from(changesIn({ ...comparison, includes: () => true }))) {
        if (after !== undefined) keepCopy(after, join(layer, path));
        else if (!lstatSync(join(dir, path), { throwIfNoEntry: false })) removed.add(path);
      }
      layers.unshift(layer);
    },
    reclaim() {
      if (overlay) return chmodSync(dir, 0o755);
      reclaimFolder(root);
      reclaimFolder(dir);
    },
    diff: (redact) => diffOf(changesIn({ ...comparison, includes: (_, name) => !NOT_IN_DIFFS.has(name) }), redact),
    changeAt(given, counts = () => true, globs = []) {
      const wanted = posix.join(".", given, ".").replace(/\/$/, "");
      const includes = (path: string): boolean =>
        isWithin(path, wanted) || ((wanted === "." || isWithin(wanted, path)) && !isCache(dir, path, globs));
      // A check rests on this, so it reads every byte: a folder moved into place keeps its files' times.
      for (const { path, before } of changesIn({ ...comparison, includes, mayDiffer: () => true })) {
        if (counts(path, before === undefined)) return path;
      }
      return undefined;
    },
  };
}

function keepCopy(from: string, to: string): void {
  try {
    cpSync(from, to, { verbatimSymlinks: true });
  } catch {
    // A running service has a socket there, or has removed the file since.
  }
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
