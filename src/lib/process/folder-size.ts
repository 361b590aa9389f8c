import { readdirSync } from "node:fs";
import { join } from "node:path";

/** Counts files and folders, and stops as soon as it has enough. */
export function holdsAtLeast(dir: string, files: number): boolean {
  const folders = [dir];
  let count = 0;
  for (const folder of folders) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (++count >= files) return true;
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
    }
  }
  return false;
}
