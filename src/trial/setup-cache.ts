// Forks can restore the Action's cache, and no search finds a secret in every archive, database or git object. So the
// result of a set-up that had secrets is encrypted with them: whoever can open it already knows them all.
import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { allEnded, sortedSet } from "../lib/collections.ts";
import { codeOf } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { removeAbandoned, removeTrees } from "../lib/process/remove.ts";
import { copyLargeTree } from "../lib/process/system.ts";
import { makeFolder } from "../results/files.ts";

/** Starts the name of each entry. Those of earlier formats are removed, since they could hold secrets. */
const FORMAT = "3-";
const CIPHER = "aes-256-gcm";
const [SALT_BYTES, IV_BYTES] = [16, 12];
const TAR = { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, extendEnv: false, buffer: false };

export interface SetupCacheEntry {
  dir: string;
  /** The values that the set-up could read. */
  secrets: string[];
}

export async function setupCacheEntry(cacheDir: string, key: unknown[], secrets: string[]): Promise<SetupCacheEntry> {
  const cache = join(cacheDir, "set-up");
  makeFolder(cache);
  const outdated = readdirSync(cache).filter((name) => !name.startsWith(FORMAT));
  if (outdated.length > 0) await removeTrees(...outdated.map((name) => join(cache, name)));
  return { dir: join(cache, FORMAT + fingerprintOf([...key, secrets.length > 0])), secrets: sortedSet(secrets) };
}

/** The folder with the cached files. An entry that these secrets do not open is removed, to be made again. */
export async function restoreSetup(
  { dir, secrets }: SetupCacheEntry,
  newFolder: () => string,
): Promise<string | undefined> {
  if (!existsSync(dir)) return undefined;
  if (secrets.length === 0) return dir;
  const into = newFolder();
  try {
    const header = readFileSync(join(dir, "header"));
    const decipher = createDecipheriv(CIPHER, ...keyAndIv(secrets, header));
    decipher.setAuthTag(header.subarray(SALT_BYTES + IV_BYTES));
    const tar = execa("tar", ["-xzpf", "-", "-C", into], { ...TAR, stdout: "ignore", stderr: "ignore" });
    await allEnded<unknown>([tar, pipeline(createReadStream(join(dir, "files")), decipher, tar.stdin)]);
    return into;
  } catch {
    await removeTrees(dir, into);
    return undefined;
  }
}

/** Renaming is atomic, so no run sees half a set-up, and of two that race the first wins. */
export async function saveSetup({ dir, secrets }: SetupCacheEntry, from: string): Promise<void> {
  const prefix = `${FORMAT}partial-`;
  await removeAbandoned(dirname(dir), prefix);
  const partial = mkdtempSync(join(dirname(dir), prefix));
  try {
    await (secrets.length === 0 ? copyLargeTree(from, partial) : encrypt(from, partial, secrets));
    renameSync(partial, dir);
  } catch (error) {
    await removeTrees(partial);
    if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) throw error;
  }
}

async function encrypt(from: string, to: string, secrets: string[]): Promise<void> {
  const header = randomBytes(SALT_BYTES + IV_BYTES);
  const cipher = createCipheriv(CIPHER, ...keyAndIv(secrets, header));
  // The pax format keeps fractions of a second, by which build tools tell what is up to date.
  const tar = execa("tar", ["--format=pax", "-czf", "-", "-C", from, "."], {
    ...TAR,
    stdin: "ignore",
    stderr: "ignore",
  });
  await allEnded<unknown>([pipeline(tar.stdout, cipher, createWriteStream(join(to, "files"))), tar]);
  writeFileSync(join(to, "header"), Buffer.concat([header, cipher.getAuthTag()]));
}

function keyAndIv(secrets: string[], header: Buffer): [Buffer, Buffer] {
  const key = scryptSync(JSON.stringify(secrets), header.subarray(0, SALT_BYTES), 32);
  return [key, header.subarray(SALT_BYTES, SALT_BYTES + IV_BYTES)];
}
