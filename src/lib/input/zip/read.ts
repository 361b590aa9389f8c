import { crc32, inflateRawSync } from "node:zlib";
import { type Entry, type ZipFile, fromRandomAccessReaderPromise } from "yauzl";
import type { ZSTDDecoder } from "zstddec";
import { whole } from "../../text/format.ts";
import { InputError, codeOf, messageOf } from "../errors.ts";
import { MEGABYTE } from "../text.ts";
import { BlockFile } from "./file.ts";

const MOST_ENTRIES = 200_000;
/** Logs that repeat a long conversation pack about a hundredfold. */
const MOST_GROWTH = 500;
const [STORED, DEFLATE, ZSTD] = [0, 8, 93];

export interface ZipOptions {
  wanted(name: string): boolean;
  /** Both count unpacked bytes of the wanted entries. */
  maxEntryBytes: number;
  maxTotalBytes: number;
  shownAs?: string;
}

/** Unpacks entries one at a time, after checking all their sizes. Of two entries with one name, the later counts. */
export async function* readZip(path: string, options: ZipOptions): AsyncGenerator<{ name: string; bytes: Buffer }> {
  const file = options.shownAs ?? path;
  let source: BlockFile | undefined;
  try {
    source = new BlockFile(path);
    const zip = await fromRandomAccessReaderPromise(source, source.size, { autoClose: false });
    for (const entry of await listEntries(zip, options, file)) {
      yield { name: entry.fileName, bytes: await unpack(zip, source, entry) };
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (codeOf(error) === "ENOENT") throw new InputError("no such file.", { file });
    throw new InputError(`this zip file is damaged (${messageOf(error)}). Copy or write it again.`, { file });
  } finally {
    source?.dispose();
  }
}

async function listEntries(zip: ZipFile, options: ZipOptions, file: string): Promise<Iterable<Entry>> {
  const over = (limit: string): InputError => new InputError(`this zip file is over the limit of ${limit}.`, { file });
  if (zip.entryCount > MOST_ENTRIES) throw over(`${whole(MOST_ENTRIES)} entries`);
  const entries = new Map<string, Entry>();
  let total = 0;
  for await (const entry of zip.eachEntry()) {
    if (!options.wanted(entry.fileName)) continue;
    const size = Math.max(entry.uncompressedSize, entry.compressedSize);
    total += size;
    if (size > options.maxEntryBytes) throw over(`${options.maxEntryBytes / MEGABYTE} MB for one entry, unpacked`);
    if (total > options.maxTotalBytes) throw over(`${options.maxTotalBytes / MEGABYTE} MB, unpacked`);
    if (total > 16 * MEGABYTE + MOST_GROWTH * zip.fileSize) throw over(`${MOST_GROWTH} times its size, unpacked`);
    entries.set(entry.fileName, entry);
  }
  return entries.values();
}

/** No more is unpacked than the entry declares, so one that misstates its size cannot fill the memory. */
async function unpack(zip: ZipFile, source: BlockFile, entry: Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const packed = source.bytesAt(fileDataStart, entry.compressedSize);
  const bytes = await decompress(packed, entry.compressionMethod, Math.max(1, entry.uncompressedSize));
  if (bytes.length !== entry.uncompressedSize) throw new Error(`${entry.fileName} is not of the size that it declares`);
  if (crc32(bytes) !== entry.crc32) throw new Error(`${entry.fileName} fails its checksum`);
  return bytes;
}

let zstd: Promise<ZSTDDecoder> | undefined;

async function decompress(packed: Buffer, method: number, size: number): Promise<Buffer> {
  if (method === STORED) return packed;
  if (method === DEFLATE) return inflateRawSync(packed, { maxOutputLength: size });
  if (method !== ZSTD) throw new Error(`compression method ${method} is not supported`);
  // Node 20's zlib has no zstd.
  zstd ??= import("zstddec").then(async ({ ZSTDDecoder }) => {
    const decoder = new ZSTDDecoder();
    await decoder.init();
    return decoder;
  });
  return Buffer.from((await zstd).decode(packed, size));
}
