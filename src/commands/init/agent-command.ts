import { existsSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isFolder, leaves } from "../../lib/input/paths.ts";
import type { Tree } from "../../suite/tree.ts";

/** A word of a shell command that could be a path, with or without quotes. What follows `>` is output. */
const WORD = /(?<=^|[\s=;&|(])(?<!> *)(?:"([^"$`\\]+)"|'([^'"$`\\]+)'|([\p{L}\p{N}_@./-]+))(?=$|[\s;&|)<>])/gu;

/**
 * The user types a command that works in `cwd`, and it runs in a trial's workspace. So each file of the repository that
 * it names gets its path in the source.
 */
export function commandInTrial(command: string, cwd: string, { snapshot }: Tree, notes: string[]): string {
  if (command.includes("BENCHGATE_SOURCE")) return command;
  // After a `cd`, nothing says where a path starts.
  const end = /\bcd /.exec(command)?.index ?? command.length;
  const rewritten = command.replaceAll(WORD, (word: string, double, single, bare, at: number) => {
    const written = String(double ?? single ?? bare);
    const path = relative(snapshot.dir, resolve(cwd, written));
    const file = join(snapshot.dir, path);
    // A bare name such as `node` or `test` is a program or an argument, even where a file has that name.
    const isPath = /[./]/.test(written) && !leaves(path) && !/(^|\/)node_modules\//.test(path);
    if (at > end || !isPath || !existsSync(file) || isFolder(file)) return word;
    if (!snapshot.files.has(path)) {
      notes.push(`git ignores ${path}, so a trial does not have it. Add a \`build\` that makes it to each treatment.`);
    } else if (at === 0 && !(statSync(file).mode & 0o100)) {
      notes.push(`${path} is not executable. Run \`chmod +x\` on it.`);
    }
    return `"$BENCHGATE_SOURCE/${path}"`;
  });
  notes.push(
    "The agent's command runs in each task's workspace. $BENCHGATE_SOURCE is the copy of this repository under test" +
      (rewritten === command ? ", so start the paths of your own files with it." : `, so the suite has: ${rewritten}`),
  );
  return rewritten;
}
