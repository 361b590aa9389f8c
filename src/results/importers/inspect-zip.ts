import * as z from "zod";
import { once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isObject, parseJson, textsIn } from "../../lib/input/json.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { readZip } from "../../lib/input/zip/read.ts";
import { parseAs } from "./fields.ts";
import { eventsSchema } from "./inspect-usage.ts";
import { sampleSchema } from "./inspect.ts";

const LIMITS = { maxEntryBytes: 128 * MEGABYTE, maxTotalBytes: 4096 * MEGABYTE };
/** A run that was killed has only the second. */
const HEADERS = ["header.json", "_journal/start.json"];
const SAMPLE = /^samples\/[^]*\.json$/;
/** A large sample is a folder: `sample.json`, and its lists in chunks that are named by their first item's index. */
const CHUNKED = /^([^]*_epoch_\d+)\/([^]*)\.json$/;
const ATTACHMENT = /^attachment:\/\/(\d+)$/;

const shellSchema = sampleSchema.extend({ message_refs: z.array(z.tuple([z.int(), z.int()])).default([]) });
const rolesSchema = z.array(z.object({ role: z.string() }));

interface Chunked {
  shell?: z.output<typeof shellSchema>;
  messages: [start: number, z.output<typeof rolesSchema>][];
  events: [start: number, z.output<typeof eventsSchema>][];
  /** The long texts that the shell refers to, by index. */
  attachments: Map<number, string | undefined>;
}

/** Unpacks an Inspect `.eval` log into the shape of a `.json` one, holding one transcript at a time. */
export async function unpackInspectLog(path: string, file: string): Promise<unknown> {
  const headers = new Map<string, unknown>();
  const samples: unknown[] = [];
  const chunked = new Map<string, Chunked>();
  const read = async (wanted: (name: string) => boolean, take: (entry: Entry) => void): Promise<void> => {
    for await (const { name, bytes } of readZip(path, { ...LIMITS, wanted, shownAs: file })) {
      const entry = `${file}/${name}`;
      const data = parseJson(bytes.toString(), { file: entry });
      take({ name, data, as: (schema) => parseAs(schema, data, "Inspect AI", entry) });
    }
  };

  await read(isNeeded, ({ name, data, as }) => {
    const { folder, list, start } = placeOf(name);
    if (HEADERS.includes(name)) return void headers.set(name, data);
    if (folder === undefined) return void samples.push(as(sampleSchema));
    const sample = once(chunked, folder, () => ({ messages: [], events: [], attachments: new Map() }));
    if (list === "messages") sample.messages.push([start, as(rolesSchema)]);
    else if (list === "events") sample.events.push([start, as(eventsSchema)]);
    else {
      sample.shell = as(shellSchema);
      const indexes = textsIn(sample.shell).flatMap((text) => ATTACHMENT.exec(text)?.[1] ?? []);
      for (const index of indexes) sample.attachments.set(Number(index), undefined);
    }
  });
  const header = HEADERS.map((name) => headers.get(name)).find(isObject);
  if (!header) throw new InputError("this zip file is not an Inspect AI log: it has no header.json.", { file });

  const referredTo = (name: string): Chunked["attachments"] | undefined => {
    const { folder = "", list } = placeOf(name);
    return list === "attachments" ? chunked.get(folder)?.attachments : undefined;
  };
  await read(
    (name) => Boolean(referredTo(name)?.size),
    ({ name, as }) => {
      const [wanted, { start }] = [referredTo(name)!, placeOf(name)];
      for (const [at, text] of as(z.array(z.string())).entries())
        if (wanted.has(start + at)) wanted.set(start + at, text);
    },
  );
  for (const [folder, sample] of chunked) samples.push(joined(sample, `${file}/${folder}`));
  return { ...header, samples };
}

interface Entry {
  name: string;
  data: unknown;
  as: <T>(schema: z.ZodType<T>) => T;
}

function placeOf(name: string): { folder?: string; list?: string; start: number } {
  const [, folder, rest] = CHUNKED.exec(name) ?? [];
  const [list, start = "0"] = rest?.split("/") ?? [];
  return { folder, list: /^\d+$/.test(start) ? list : undefined, start: Number(start) };
}

function isNeeded(name: string): boolean {
  const { folder, list = "" } = placeOf(name);
  if (!SAMPLE.test(name)) return HEADERS.includes(name);
  return folder === undefined || ["sample", "messages", "events"].includes(list);
}

function joined({ shell, messages, events, attachments }: Chunked, file: string): unknown {
  if (!shell) throw new InputError("this sample has no sample.json. Copy or write the log again.", { file });
  const inOrder = <Item>(chunks: [number, Item[]][]): Item[] =>
    chunks.toSorted(([a], [b]) => a - b).flatMap(([, items]) => items);
  const pool = inOrder(messages);
  const resolved = JSON.parse(JSON.stringify(shell), (_, value: unknown) =>
    typeof value === "string" ? (attachments.get(Number(ATTACHMENT.exec(value)?.[1])) ?? value) : value,
  ) as object;
  const count = shell.message_refs.reduce((total, [start, end]) => total + Math.max(0, end - start), 0);
  if (count > 1_000_000) throw new InputError("this sample is over the limit of 1,000,000 messages.", { file });
  return {
    ...resolved,
    messages: shell.message_refs.flatMap(([start, end]) => pool.slice(Math.max(0, start), Math.max(0, end))),
    events: inOrder(events),
  };
}
