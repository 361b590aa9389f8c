import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as z from "zod";
import type { BlockingFinding } from "../decide/accept.ts";
import { MEGABYTE } from "../lib/input/text.ts";

const FORMAT = 1;
const LONGEST = 24_000;

const findingsSchema = z.array(
  z.object({
    kind: z.string(),
    task: z.string().optional(),
    subject: z.string().optional(),
    only: z.object({ fingerprint: z.string().nullable(), commit: z.string() }).optional(),
  }),
);

const markerSchema = z.object({
  /** The step's `suite` input, and what else tells it from other steps with that suite. */
  path: z.string(),
  variant: z.string(),
  /** The suite's name, where it could be loaded. */
  name: z.string().nullable(),
  run: z.object({ id: z.number(), attempt: z.number() }),
  /** The pull request's last commit, or the branch. */
  head: z.string(),
  ledger: z.object({
    label: z.object({ setting: z.number().nullable(), by: z.string() }).nullable(),
    shown: findingsSchema,
    accepted: findingsSchema,
  }),
});

/** The metadata of a comment or issue, in a last line that GitHub does not show. */
export type Marker = z.output<typeof markerSchema>;

export function writeMarker(marker: Marker): string {
  const line = `<!-- benchgate ${FORMAT} ${deflateRawSync(JSON.stringify(marker)).toString("base64")} -->`;
  if (line.length <= LONGEST) return line;
  // What does not fit cannot be accepted, which errs on the side of blocking.
  const fewer = (findings: BlockingFinding[]): BlockingFinding[] =>
    findings.slice(0, Math.floor(findings.length * 0.8));
  const { label, shown, accepted } = marker.ledger;
  return writeMarker({ ...marker, ledger: { label, shown: fewer(shown), accepted: fewer(accepted) } });
}

/** Only a whole last line counts: a quote puts `>` before it, and an agent's words come earlier. */
export function readMarker(body: string | null | undefined): Marker | undefined {
  const lastLine = body?.trimEnd().split("\n").at(-1) ?? "";
  const [, format, data = ""] = /^<!-- benchgate (\d+) ([\w+/=]+) -->$/.exec(lastLine) ?? [];
  if (Number(format) !== FORMAT) return undefined;
  try {
    const json = inflateRawSync(Buffer.from(data, "base64"), { maxOutputLength: 4 * MEGABYTE });
    return markerSchema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}
