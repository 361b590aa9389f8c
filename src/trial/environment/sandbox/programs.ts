import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { orNothing } from "../../../lib/collections.ts";
import { isWithin } from "../../../lib/input/paths.ts";

const MOST_LINKS = 16;
/** Beside a folder of programs, one of these marks an installation that the programs need the rest of. */
const INSTALLATION = ["lib", "libexec", "installs", "versions"];
/** Within the checkout the marks must be certain, because a `lib` there is the project's own code. */
const ENVIRONMENT = ["pyvenv.cfg", "conda-meta"];

export interface Covered {
  /** Homes and temporary folders. */
  personal: string[];
  /** What benchgate itself protects. */
  guarded: string[];
}

export function findProgram(name: string, path: string): string | undefined {
  return path
    .split(delimiter)
    .map((dir) => join(dir, name))
    .find((file) => existsSync(file));
}

/** What the sandbox must show again, of the folders that it covers, for the programs in `dirs` to work. */
export function pathsOfPrograms(dirs: string[], { personal, guarded }: Covered): string[] {
  const covers = [...personal, ...guarded];
  const isGuarded = (path: string): boolean => guarded.some((folder) => isWithin(folder, path));
  const isCovered = (path: string): boolean => covers.some((folder) => isWithin(folder, path));

  const needsOf = (dir: string): string[] => {
    const parent = dirname(dir);
    const modules = /^.*?\/node_modules(?=\/|$)/.exec(dir)?.[0];
    if (modules) return [modules];
    // Programs keep their users' credentials in ~/.local/share.
    if (basename(parent) === ".local") return [dir, join(parent, "lib")];
    const marks = isGuarded(dir) ? ENVIRONMENT : [...INSTALLATION, ...ENVIRONMENT];
    const installed = !covers.includes(parent) && marks.some((mark) => existsSync(join(parent, mark)));
    return [installed ? parent : dir];
  };

  const folders = new Set(dirs.filter((dir) => existsSync(dir)).flatMap((dir) => [resolve(dir), realpathSync(dir)]));
  const targets = [...folders].flatMap(linkTargetsIn).filter((file) => isCovered(file) && !isGuarded(file));
  const needed = [
    ...[...folders].filter(isCovered).flatMap(needsOf),
    ...targets.flatMap((file) => (covers.includes(dirname(file)) ? [file] : needsOf(dirname(file)))),
  ];
  return [...new Set(needed)].filter((path) => !covers.includes(path));
}

/** Each step on the way from the links in a folder to the programs themselves. */
function linkTargetsIn(dir: string): string[] {
  const steps: string[] = [];
  for (const name of orNothing(() => readdirSync(dir, { withFileTypes: true }))?.filter((entry) =>
    entry.isSymbolicLink(),
  ) ?? []) {
    let file = join(dir, name.name);
    orNothing(() => {
      const real = realpathSync.native(file);
      if (!lstatSync(real).isFile()) return;
      for (let links = 0; links < MOST_LINKS && lstatSync(file).isSymbolicLink(); links++) {
        file = resolve(realpathSync.native(dirname(file)), readlinkSync(file));
        steps.push(file);
      }
      steps.push(real);
    });
  }
  return steps;
}
