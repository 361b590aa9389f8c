import { once } from "../../../lib/collections.ts";
import { InputError } from "../../../lib/input/errors.ts";
import { parseJson } from "../../../lib/input/json.ts";
import { MEGABYTE } from "../../../lib/input/text.ts";
import { clip } from "../../../lib/text/cut.ts";
import { whole } from "../../../lib/text/format.ts";
import { headOf } from "../other-kinds.ts";
import type { TraceSource } from "../trace.ts";
import { traceOfSpans } from "./conversation.ts";
import { langfuse } from "./langfuse.ts";
import type { Span, SpanFormat } from "./model.ts";
import { otlp } from "./otlp.ts";
import { type EncodedFile, type Extent, encodedFile, findRecords, inBytes, readExtent } from "./records.ts";
import { fieldsOf } from "./values.ts";

const FORMATS = [otlp, langfuse];
const MOST_RECORD_BYTES = 16 * MEGABYTE;
const MOST_CONVERSATION_BYTES = 64 * MEGABYTE;
const MOST_CONVERSATION_SPANS = 20_000;
const MOST_RECORDS = 1_000_000;
/** A file with more is not damaged but of another kind. */
const MOST_PROBLEMS = 1000;

interface ExportFile extends EncodedFile {
  file: string;
  format: SpanFormat;
}

interface IndexedTrace {
  session?: string;
  hasAgent: boolean;
  damaged?: string;
  records: { from: ExportFile; extent: Extent }[];
}

/**
 * Exports of spans. A conversation's spans may be anywhere in any of the files, so this notes where each is, and reads
 * them again when the conversation is needed.
 */
export class SpanExports {
  readonly #traces = new Map<string, IndexedTrace>();
  #records = 0;

  constructor(private readonly problems: InputError[]) {}

  /** False for a file of another kind. */
  add(path: string, file: string): boolean {
    const head = headOf(path);
    const format = /^\s*[[{]/.test(head) ? FORMATS.find((each) => each.recognises(head)) : undefined;
    if (!format) return false;
    const from = { ...encodedFile(path), file, format };
    const known = this.problems.length;
    for (const extent of findRecords(from, (key, depth) => format.isRecord(key, depth, head))) {
      const tooMany = ++this.#records > MOST_RECORDS;
      if (tooMany || this.problems.length - known >= MOST_PROBLEMS) {
        const limit = tooMany
          ? `the import is over the limit of ${whole(MOST_RECORDS)} spans`
          : "too much of it is damaged";
        this.problems.push(
          new InputError(`the rest of this file was not read: ${limit}.`, { file, line: extent.line }),
        );
        break;
      }
      this.#index(from, extent);
    }
    return true;
  }

  /** One for each session, and for each trace that has none. Traces with no agent in them are left out. */
  conversations(): TraceSource[] {
    const sessions = new Map<string, Map<string, IndexedTrace>>();
    for (const [id, trace] of this.#traces) {
      const name = trace.session === undefined ? `trace/${id}` : `session/${trace.session}`;
      if (trace.hasAgent || trace.damaged) once(sessions, name, () => new Map()).set(id, trace);
    }
    return [...sessions].flatMap(([name, traces]) => this.#sourceOf(clip(name, 200), traces) ?? []);
  }

  #sourceOf(name: string, traces: Map<string, IndexedTrace>): TraceSource | undefined {
    const records = [...traces.values()].flatMap((trace) => trace.records);
    const [first] = records;
    if (!first) return undefined;
    const bytes = records.reduce((total, { extent }) => total + extent.length, 0);
    if (bytes > MOST_CONVERSATION_BYTES || records.length > MOST_CONVERSATION_SPANS) {
      const limit = `${MOST_CONVERSATION_BYTES / MEGABYTE} MB or ${whole(MOST_CONVERSATION_SPANS)} spans`;
      const problem = `${name} is over the limit of ${limit}. Give each conversation a session id of its own.`;
      this.problems.push(new InputError(problem, { file: first.from.file, line: first.extent.line }));
      return undefined;
    }
    const damaged = [...traces.values()].find((trace) => trace.damaged)?.damaged;
    return {
      name,
      read() {
        const spans = records.flatMap(({ from, extent }) => spansAt(from, extent));
        const trace = traceOfSpans(
          spans.filter((span) => traces.has(span.trace)),
          first.from.format.name,
        );
        return damaged
          ? { ...trace, ending: "error", cause: `one of its spans could not be read, in ${damaged}` }
          : trace;
      },
    };
  }

  #index(from: ExportFile, extent: Extent): void {
    const traceOf = (id: string): IndexedTrace => once(this.#traces, id, () => ({ hasAgent: false, records: [] }));
    try {
      for (const span of spansAt(from, extent)) {
        const trace = traceOf(span.trace);
        trace.session ??= span.session;
        trace.hasAgent ||= span.kind === "wrapper" ? (span.input ?? span.output) !== undefined : span.kind !== "other";
        if (trace.records.at(-1)?.extent !== extent) trace.records.push({ from, extent });
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const { file } = from;
      const { offset, length, line } = extent;
      this.problems.push(new InputError(`at byte ${inBytes(from, offset)}, ${error.problem}`, { file, line }));
      const id = /"trace_?id"\s*:\s*"([^"]+)"/i.exec(readExtent(from, { offset, length: Math.min(length, 4096) }))?.[1];
      if (id !== undefined) traceOf(id).damaged = `${file}:${line}`;
    }
  }
}

function spansAt(from: ExportFile, extent: Extent): Span[] {
  const { file, format } = from;
  if (extent.problem !== undefined) throw new InputError(extent.problem);
  if (extent.length > MOST_RECORD_BYTES) {
    throw new InputError(
      `this span is over the limit of ${MOST_RECORD_BYTES / MEGABYTE} MB. Leave files and images out of it.`,
    );
  }
  return format.spansOf(fieldsOf(parseJson(readExtent(from, extent), { file, line: extent.line })));
}
