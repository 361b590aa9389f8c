import { existsSync } from "node:fs";
import { join } from "node:path";

/** Running code, its tests, a linter or `git status` writes these, and changes nothing by it. */
const CACHE = new RegExp(
  [
    String.raw`(?<=^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.(hypothesis|tox|nox|coverage|nyc_output|DS_Store))`,
    String.raw`(?<=^|/)(\.(eslintcache|stylelintcache|turbo|parcel-cache|gradle|phpunit(\.result)?\.cache)|\.git/index)`,
    String.raw`(?<=(^|/)node_modules/)\.(cache|vite|vite-temp|vitest)`,
    String.raw`\.(pyc|egg-info|tsbuildinfo)`,
  ]
    .map((names) => `${names}$`)
    .join("|"),
);

/** By its name, or by the tag that Cargo, uv and others put in theirs (bford.info/cachedir). Not where a glob names it. */
export function isCache(workspace: string, path: string, globs: string[]): boolean {
  const isTagged = (): boolean => existsSync(join(workspace, path, "CACHEDIR.TAG"));
  const name = CACHE.exec(path)?.[0] ?? (isTagged() ? path.split("/").at(-1) : undefined);
  return name !== undefined && !globs.some((glob) => glob.includes(name));
}
