import zlib from "node:zlib";

export const PACKERS: Record<0 | 8 | 93, (bytes: Buffer) => Buffer> = {
  0: (bytes) => bytes,
  8: zlib.deflateRawSync,
  // Node 20's types lack it.
  93: Reflect.get(zlib, "zstdCompressSync"),
};

/** A zip file. An entry may come ready packed, and may lie about its size. */
export function zip(entries: { name: string; data?: unknown; packed?: Buffer; size?: number }[], method: 0 | 8 | 93) {
  const [bodies, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const { name, data = "", packed: given, size } of entries) {
    const bytes = Buffer.from(typeof data === "string" ? data : JSON.stringify(data));
    const packed = given ?? PACKERS[method](bytes);
    const common = fields(
      [2, 20],
      [2, 0],
      [2, method],
      [4, 0],
      [4, zlib.crc32(bytes)],
      [4, packed.length],
      [4, size ?? bytes.length],
      [2, name.length],
      [2, 0],
    );
    const body = Buffer.concat([fields([4, 0x04034b50]), common, Buffer.from(name), packed]);
    directory.push(
      Buffer.concat([
        fields([4, 0x02014b50], [2, 20]),
        common,
        Buffer.alloc(10),
        fields([4, offset]),
        Buffer.from(name),
      ]),
    );
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, end]);
}

function fields(...values: [width: number, value: number][]) {
  return Buffer.concat(
    values.map(([width, value]) => {
      const field = Buffer.alloc(width);
      field.writeUIntLE(value, 0, width);
      return field;
    }),
  );
}
