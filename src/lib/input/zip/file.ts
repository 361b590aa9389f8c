import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { RandomAccessReader } from "yauzl";

const BLOCK_BYTES = 64 * 1024;

/** A file for yauzl, whose own reader goes to the thread pool twice for each entry: 11 s for a list of 200,000. */
export class BlockFile extends RandomAccessReader {
  readonly size: number;
  readonly #file: number;
  #block = { from: 0, bytes: Buffer.alloc(0) };

  constructor(path: string) {
    super();
    this.#file = openSync(path, "r");
    this.size = fstatSync(this.#file).size;
  }

  /** Fewer than `length` where the file ends first. */
  bytesAt(position: number, length: number): Buffer {
    if (position < this.#block.from || position + length > this.#block.from + this.#block.bytes.length) {
      const bytes = Buffer.allocUnsafe(Math.max(length, BLOCK_BYTES));
      this.#block = { from: position, bytes: bytes.subarray(0, readSync(this.#file, bytes, { position })) };
    }
    return this.#block.bytes.subarray(position - this.#block.from).subarray(0, length);
  }

  override read(into: Buffer, at: number, length: number, position: number, done: (error: Error | null) => void): void {
    try {
      const isWhole = this.bytesAt(position, length).copy(into, at) === length;
      queueMicrotask(() => done(isWhole ? null : new Error("it ends too early")));
    } catch (error) {
      queueMicrotask(() => done(error as Error));
    }
  }

  dispose(): void {
    closeSync(this.#file);
  }
}
