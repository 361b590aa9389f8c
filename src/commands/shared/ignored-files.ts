import { git } from "../../git/git.ts";
import { withinAny } from "../../lib/input/paths.ts";

const MOST_NAMED = 5;
const LEFT_BY_TOOLS = /(^|\/)(__pycache__|\.\w+_cache|\.DS_Store|Thumbs\.db|\.benchgate)(\/|$)|\.(pyc|swp)$|~$/;

/** A warning that names what git ignores in the tasks' folders: it is on disk, but in no snapshot. */
export async function ignoredFileWarnings(root: string, folders: string[]): Promise<string[]> {
  if (folders.length === 0) return [];
  // There may be more folders than a command line holds.
  const tops = [...new Set(folders.map((folder) => `:(literal)${folder.split("/")[0]}`))];
  const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const isInFolder = withinAny(folders);
  const ignored = (await git(root).raw("ls-files", ...flags, "--", ...tops))
    .split("\0")
    .filter((path) => path && isInFolder(path.replace(/\/$/, "")) && !LEFT_BY_TOOLS.test(path))
    // Git also lists a folder that holds only ignored files, just before them.
    .filter((path, index, all) => !(path.endsWith("/") && all[index + 1]?.startsWith(path)));
  if (ignored.length === 0) return [];
  const more = ignored.length > MOST_NAMED ? ` and ${ignored.length - MOST_NAMED} more` : "";
  return [
    `Git ignores ${ignored.slice(0, MOST_NAMED).join(", ")}${more}, so no trial gets that from \`files\`, \`hidden\` ` +
      "or `solution`. If a task needs it, add it with `git add --force`.",
  ];
}
