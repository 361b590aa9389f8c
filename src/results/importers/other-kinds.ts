import { closeSync, openSync, readSync, statSync } from "node:fs";
import { InputError } from "../../lib/input/errors.ts";
import { decodeText } from "../../lib/input/text.ts";

const HEAD_BYTES = 65_536;
const AS_TABLE = "Write its results as a table with the columns task and passed";
const SCORE_IT = "which has no outcome. Score it with `benchgate import traces`.";

interface OtherKind {
  /** All must be found near the file's start. */
  signs: RegExp[];
  message: string;
  /** The command that reads it. */
  readBy?: "traces";
}

const KINDS: OtherKind[] = [
  { signs: [/^PK/, /xl\/|\[Content_Types\]|opendocument\.spreadsheet/], message: "a spreadsheet. Save it as CSV." },
  { signs: [/^PK\p{Cc}{2}/u], message: "a zip archive. Unpack it, and give the folder." },
  { signs: [/^\p{Cc}\uFFFD\p{Cc}/u], message: "a compressed file. Unpack it first." },
  { signs: [/^PAR1/], message: "a Parquet file. Export it as CSV or JSON Lines." },
  { signs: [/^SQLite format/], message: "an SQLite database. Export its results as CSV or JSON Lines." },
  { signs: [/^%PDF/], message: "a PDF. Give the results that it was made from." },
  { signs: [/^\s*</, /<testsuites?[\s>]/], message: `JUnit XML, which benchgate does not read. ${AS_TABLE}.` },
  { signs: [/^\s*<(!doctype html|html)/i], message: "a web page. Give the results that it was made from." },
  { signs: [/^\s*<[?a-z]/i], message: `XML, which benchgate does not read. ${AS_TABLE}.` },
  { signs: [/^(TAP version \d|1\.\.\d+\s)/], message: `TAP output, which benchgate does not read. ${AS_TABLE}.` },
  { signs: [/"numTotalTests"\s*:/], message: `a Jest or Vitest report, which benchgate does not read. ${AS_TABLE}.` },
  {
    signs: [/"(parentUuid|leafUuid)"\s*:|"type"\s*:\s*"(file-history-snapshot|queue-operation)"/],
    message:
      "a Claude Code session log, which benchgate does not read. Save the output of `claude -p --output-format stream-json --verbose`, and score that with `benchgate import traces`.",
  },
  {
    signs: [/"type"\s*:\s*"session_meta"/],
    message:
      "a Codex session log, which benchgate does not read. Save the output of `codex exec --json`, and score that with `benchgate import traces`.",
  },
  {
    signs: [/"projectHash"\s*:/, /"sessionId"\s*:/],
    message:
      "a Gemini CLI session log, which benchgate does not read. Save the output of `gemini --output-format stream-json`, and score that with `benchgate import traces`.",
  },
  {
    signs: [/"resource_?(Logs|Metrics)"\s*:/i],
    message: "an OpenTelemetry export of logs or metrics. `benchgate import traces` reads an export of spans.",
  },
  { signs: [/"resource_?Spans"\s*:/i], message: `an OpenTelemetry trace export, ${SCORE_IT}`, readBy: "traces" },
  {
    signs: [/"observations"\s*:|"parent_?ObservationId"\s*:/i],
    message: `a Langfuse export, ${SCORE_IT}`,
    readBy: "traces",
  },
  {
    signs: [/"type"\s*:\s*"(thread\.started|step_start|init)"|"subtype"\s*:\s*"init"/],
    message: `an agent's output stream, ${SCORE_IT}`,
    readBy: "traces",
  },
];

/** Names a file that could not be read, where it is of a well-known kind. */
export function otherKindError(path: string, file: string, reader: "trials" | "traces"): InputError | undefined {
  const head = headOf(path);
  const kind = KINDS.find(({ signs }) => signs.every((sign) => sign.test(head)));
  return kind && kind.readBy !== reader ? new InputError(`this is ${kind.message}`, { file }) : undefined;
}

/** Empty for what cannot be read, whose own error says more. */
export function headOf(path: string): string {
  const bytes = Buffer.alloc(HEAD_BYTES);
  try {
    if (!statSync(path).isFile()) return "";
    const descriptor = openSync(path, "r");
    try {
      return decodeText(bytes.subarray(0, readSync(descriptor, bytes)));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return "";
  }
}
