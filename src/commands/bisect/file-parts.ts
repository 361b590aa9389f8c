import type { Snapshot } from "../../git/snapshot.ts";
import { known } from "../../lib/collections.ts";
import { type Hunk, bytesOf, hunksOf } from "../gate/explain/hunks.ts";
import { type Entry, type FileChange, LINK_MODE, type ObjectStore } from "./object-store.ts";
import type { IsApplied, Part } from "./part.ts";

/** One file's change, as parts. */
export interface FileParts {
  parts: Part[];
  /** The file with some of them applied. Undefined where it then does not exist. */
  entryWith: (isApplied: IsApplied) => Promise<Entry | undefined>;
}

interface Sources {
  base: Snapshot;
  head: Snapshot;
  store: ObjectStore;
}

/** Its name, its mode, each hunk and its line endings are separate parts. An added or deleted file is one. */
export function fileParts({ before, after }: FileChange, sources: Sources): FileParts {
  const file = (after ?? before)!.path;
  const isLink = before?.mode === LINK_MODE || after?.mode === LINK_MODE;
  const hunks = isLink ? [] : hunksOf(file, sources.base, sources.head, before?.path);
  const noted = (note: string): Part => ({ file, note, removed: [], added: [] });
  if (!before || !after || isLink) {
    const verb = before && after ? "changed" : after ? "added" : "deleted";
    const part = { ...noted(`the ${isLink ? "link" : "file"} is ${verb}`), ...hunks[0] };
    return { parts: [part], entryWith: async (isApplied) => (isApplied(part) ? after : before) };
  }

  const name = before.path === file ? undefined : noted(`renamed from ${before.path}`);
  const mode = before.mode === after.mode ? undefined : noted(`its mode changes from ${before.mode} to ${after.mode}`);
  const [old, now] = [bytesOf(sources.base, before.path), bytesOf(sources.head, file)];
  const splice = (isApplied: IsApplied, hasNewEndings: boolean): Buffer =>
    spliced([linesOf(old!), linesOf(now!)], hunks, isApplied, hasNewEndings);
  const hasRest = hunks.length > 0 ? !splice(() => true, false).equals(now!) : before.blob !== after.blob;
  const isEndings = hunks.length > 0 || (old && now && withoutEndings(old) === withoutEndings(now));
  const note = isEndings
    ? "its line endings or encoding change"
    : "the whole file, which is binary or too large to split";
  const rest = hasRest ? noted(note) : undefined;
  const content = known<Part>([...hunks, rest]);

  const blobWith = async (isApplied: IsApplied): Promise<string> => {
    if (content.every(isApplied)) return after.blob;
    if (!content.some(isApplied)) return before.blob;
    return sources.store.addBlob(splice(isApplied, rest !== undefined && isApplied(rest)));
  };
  return {
    parts: known([name, mode, ...content]),
    entryWith: async (isApplied) => ({
      path: name && isApplied(name) ? file : before.path,
      mode: mode && isApplied(mode) ? after.mode : before.mode,
      blob: await blobWith(isApplied),
    }),
  };
}

/** Each hunk's lines come from one side or the other, and the lines between them from the side whose endings apply. */
function spliced(
  [old, now]: [string[], string[]],
  hunks: Hunk[],
  isApplied: IsApplied,
  hasNewEndings: boolean,
): Buffer {
  const [kept, other] = hasNewEndings ? [now, old] : [old, now];
  const ending = endingOf(kept);
  const converted = ending === endingOf(other) ? other : other.map((line) => line.replace(/\r?\n$/, ending));
  const pieces: string[][] = [];
  let at = 0;
  for (const hunk of hunks) {
    const removed = [hunk.start.before, hunk.start.before + hunk.removed.length] as const;
    const added = [hunk.start.after, hunk.start.after + hunk.added.length] as const;
    const [own, theirs] = hasNewEndings ? [added, removed] : [removed, added];
    pieces.push(
      kept.slice(at, own[0]),
      isApplied(hunk) === hasNewEndings ? kept.slice(...own) : converted.slice(...theirs),
    );
    at = own[1];
  }
  const lines = [...pieces, kept.slice(at)].flat();
  const ended = lines.map((line, index) => (line.endsWith("\n") || index === lines.length - 1 ? line : line + ending));
  return Buffer.from(ended.join(""), "latin1");
}

/** With their endings. Latin-1 keeps every byte, whatever the file's encoding. */
function linesOf(bytes: Buffer): string[] {
  return bytes.toString("latin1").match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function endingOf([first]: string[]): string {
  return first?.endsWith("\r\n") ? "\r\n" : "\n";
}

function withoutEndings(bytes: Buffer): string {
  return bytes.toString().replaceAll("\r\n", "\n").replace(/\n$/, "");
}
