import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Interpreters write these just by running the code, and do without them where they cannot. */
const CACHES = new Set(["__pycache__", ".cache"]);
/** Looking may take this share of a run's time. */
const SHARE_OF_TIME = 0.02;

/** Gives a path that was added, changed or removed, if there is one. */
export type SourceWatch = (when: "now" | "if-due") => string | undefined;

/** Without the sandbox nothing can make the source read-only, least of all for root, so it is watched. */
export function watchSource(source: string): SourceWatch {
  const before = stampsOf(source);
  let due = 0;
  return (when) => {
    const startedAt = performance.now();
    if (when === "if-due" && startedAt < due) return undefined;
    const now = stampsOf(source);
    due = startedAt + (performance.now() - startedAt) / SHARE_OF_TIME;
    return [...now.keys(), ...before.keys()].find((path) => now.get(path) !== before.get(path));
  };
}

function stampsOf(source: string): Map<string, string> {
  const stamps = new Map<string, string>();
  const folders = [""];
  for (const folder of folders) {
    try {
      for (const entry of readdirSync(join(source, folder), { withFileTypes: true })) {
        const path = folder + entry.name;
        if (!entry.isDirectory()) {
          // Not ctime: a package manager that hard-links a file moves that.
          const { mtimeMs, size } = lstatSync(`${source}/${path}`);
          stamps.set(path, `${mtimeMs} ${size}`);
        } else if (!CACHES.has(entry.name)) folders.push(`${path}/`);
      }
    } catch {
      stamps.set(folder, "unreadable");
    }
  }
  return stamps;
}

export function changedSource(subject: string, path: string): string {
  return `${subject} changed \`${path}\` in $BENCHGATE_SOURCE, which trials share. Only \`build\` may write there: write to the workspace or HOME.`;
}
