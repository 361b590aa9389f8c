import { InputError } from "../../lib/input/errors.ts";
import { isObject, parseJson } from "../../lib/input/json.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { readZip } from "../../lib/input/zip/read.ts";
import { parseAs } from "./fields.ts";
import { sampleSchema } from "./inspect.ts";

const LIMITS = { maxEntryBytes: 128 * MEGABYTE, maxTotalBytes: 4096 * MEGABYTE };
/** A run that was killed has only the second. */
const HEADERS = ["header.json", "_journal/start.json"];

/** Unpacks an Inspect `.eval` log into the shape of a `.json` one, holding one transcript at a time. */
export async function unpackInspectLog(path: string, file: string): Promise<unknown> {
  const headers = new Map<string, unknown>();
  const samples: unknown[] = [];
  const wanted = (name: string): boolean => HEADERS.includes(name) || /^samples\/[^]*\.json$/.test(name);
  for await (const { name, bytes } of readZip(path, { ...LIMITS, wanted, shownAs: file })) {
    const entry = `${file}/${name}`;
    const data = parseJson(bytes.toString(), { file: entry });
    if (HEADERS.includes(name)) headers.set(name, data);
    else samples.push(parseAs(sampleSchema, data, "Inspect AI", entry));
  }
  const header = HEADERS.map((name) => headers.get(name)).find(isObject);
  if (!header) throw new InputError("this zip file is not an Inspect AI log: it has no header.json.", { file });
  return { ...header, samples };
}
