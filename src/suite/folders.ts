import { existsSync } from "node:fs";
import { posix } from "node:path";
import { PLUGIN_MANIFEST } from "../agents/probe/plugin.ts";
import { once, sortedSet } from "../lib/collections.ts";
import type { Tree } from "./tree.ts";

const skills = new WeakMap<object, string[]>();
const plugins = new WeakMap<object, string[]>();

/** From the root. A misspelt SKILL.md counts, so that it is reported and its skill does not vanish silently. */
export function skillFolders(tree: Tree): string[] {
  return once(skills, tree.snapshot, () =>
    sortedSet(
      [...tree.snapshot.files.keys()].flatMap((file) => {
        if (/(^|\/)skill\.md$/i.test(file)) return posix.dirname(file);
        // A snapshot lists a link to a folder as a file.
        return /(^|\/)skills\/[^/]+$/.test(file) && existsSync(tree.absolute(`${file}/SKILL.md`)) ? file : [];
      }),
    ),
  );
}

/** From the root. The manifest is optional, so a folder in `plugins` that has a plugin's parts counts too. */
export function pluginFolders(tree: Tree): string[] {
  return once(plugins, tree.snapshot, () =>
    sortedSet(
      [...tree.snapshot.files.keys()].flatMap((file) =>
        `/${file}`.endsWith(`/${PLUGIN_MANIFEST}`)
          ? posix.dirname(posix.dirname(file))
          : (/^plugins\/[^/]+(?=\/(hooks\/hooks\.json|(commands|agents)\/[^/]+\.md|skills\/[^/]+\/SKILL\.md)$)/.exec(
              file,
            )?.[0] ?? []),
      ),
    ),
  );
}
