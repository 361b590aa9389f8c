import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { version } from "../package.json";

export const VERSION: string = version;

/** A file that ships with benchgate, from the package's root. Bundled code sits one or two folders below it. */
export function packagePath(...parts: string[]): string {
  let root = import.meta.dirname;
  while (!existsSync(join(root, "package.json")) && dirname(root) !== root) root = dirname(root);
  return join(root, ...parts);
}
