import type { JSX } from "preact";
import type { Counts } from "../../../decide/model.ts";
import { rateOf } from "../../../decide/stats/counts.ts";
import { wilson } from "../../../decide/stats/intervals.ts";
import { percent, range } from "../../../lib/text/format.ts";
import type { Figure } from "../../scorecard/model.ts";

export interface RangeMark {
  label: string;
  color: string;
  rate: Figure | null;
  /** Drawn hollow. */
  stored?: boolean;
}

/** Pass rates with their intervals on a scale of 0 to 100%, small enough for a row of a table. */
export function Range({ marks }: { marks: RangeMark[] }): JSX.Element {
  const label = marks
    .map(
      ({ label, rate }) =>
        `${label}: ${rate ? `${percent(rate.value)}, interval ${range(rate, percent)}` : "no trials"}`,
    )
    .join("; ");
  const at = (share: number): string => `${share * 100}%`;
  return (
    <div class="range" role="img" aria-label={label} title={label}>
      {marks.map(({ color, rate, stored }) => (
        <div style={{ "--arm": color }}>
          {rate && (
            <i class="span" style={{ left: at(rate.low ?? rate.value), right: at(1 - (rate.high ?? rate.value)) }} />
          )}
          {rate && <i class={stored ? "dot hollow" : "dot"} style={{ left: at(rate.value) }} />}
        </div>
      ))}
    </div>
  );
}

const AXIS = ["0%", "pass rate", "100%"].map((text) => <span>{text}</span>);
export const RANGE_COLUMN = { title: <div class="axis">{AXIS}</div>, class: "plot" };

export function estimateOf(counts: Counts | null | undefined): Figure | null {
  return counts?.trials ? { value: rateOf(counts), ...wilson(counts), n: counts.trials } : null;
}
