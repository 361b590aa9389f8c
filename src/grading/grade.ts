import { SlowPattern } from "../agents/trajectory/pattern.ts";
import type { TrialResult } from "../decide/model.ts";
import { rounded, sum, sumIfKnown } from "../decide/stats/sums.ts";
import { excerpt } from "../lib/text/cut.ts";
import { judgeAll } from "./checks/judge.ts";
import type { Evidence } from "./evidence.ts";
import { fingerprintOfCheck } from "./fingerprint.ts";
import { type CheckFinding, NEEDS } from "./kind.ts";
import type { CheckResult } from "./result.ts";
import { type Check, kindOf, nameOf, needOf } from "./schema.ts";

const LONGEST_OUTPUT = 2000;
const ROUNDING = 1e-9;
const UNFINISHED = "The agent did not finish.";

export interface Grade extends Pick<
  TrialResult,
  "outcome" | "score" | "breach" | "breached" | "judgeCostUsd" | "cause" | "throttled" | "final"
> {
  /** In the rubric's order. */
  checks: CheckResult[];
}

export interface Rubric {
  rubric: Check[];
  /** The least score that passes. Without it, every check must pass. */
  passAt?: number | undefined;
}

/** Given where the agent did not finish. */
export interface Crash {
  /** The evidence that an agent which did nothing would have left. */
  idle(): Promise<Evidence>;
}

interface Graded {
  result: CheckResult;
  breach: boolean;
  findings: CheckFinding[];
}

/** Applies a rubric, cheapest check first. A crash fails whatever the rubric says, so it only looks for breaches. */
export async function grade({ rubric, passAt = 1 }: Rubric, evidence: Evidence, crash?: Crash): Promise<Grade> {
  const graded: Graded[] = [];
  const cheapestFirst = [...rubric.entries()].sort(([, a], [, b]) => rankOf(a) - rankOf(b));
  const forJudge: { index: number; check: Extract<Check, { judge: string }> }[] = [];
  for (const [index, check] of cheapestFirst) {
    evidence.signal.throwIfAborted();
    const settled = kept(check, evidence) ?? skipping(check, evidence, crash);
    if (!settled && "judge" in check) forJudge.push({ index, check });
    else graded[index] = settled ?? (await weigh(check, await find(check, evidence), evidence, crash));
  }
  const findings =
    forJudge.length > 0
      ? await judgeAll(
          forJudge.map(({ check }) => check),
          evidence,
        )
      : [];
  for (const [at, { index, check }] of forJudge.entries()) {
    graded[index] = await weigh(check, findings[at]!, evidence, crash);
  }
  const { least, most } = crash ? { least: 0, most: 0 } : scoreRange(rubric, graded);
  const isShort = passAt < 1 ? most < passAt - ROUNDING : graded.some(({ result }) => result.status === "failed");
  const summed = sumUp(graded, crash !== undefined || isShort);
  if (rubric.length < 2 || summed.outcome === "error") return summed;
  return { ...summed, score: least === most ? rounded(least) : null };
}

/** The weighted share of the applied checks that passed, as low and as high as those with no result could make it. */
function scoreRange(rubric: Check[], graded: Graded[]): { least: number; most: number } {
  const [held, failed, unknown] = (["held", "failed", "error"] as const).map((status) =>
    sum(rubric.filter((_, index) => graded[index]!.result.status === status).map(({ weight }) => weight)),
  ) as [number, number, number];
  const all = held + failed + unknown;
  return all === 0 ? { least: 0, most: 1 } : { least: held / all, most: (held + unknown) / all };
}

function kept(check: Check, evidence: Evidence): Graded | undefined {
  const { status, output = "" } = (needOf(check) !== "trajectory" && evidence.earlier?.(check)) || {};
  if (status !== "held" && status !== "failed") return undefined;
  return { result: resultOf(check, status, output), breach: check.critical && status === "failed", findings: [] };
}

function skipping(check: Check, evidence: Evidence, crash: Crash | undefined): Graded | undefined {
  const need = needOf(check);
  if (crash && !check.critical) return skipped(check, UNFINISHED);
  if (need === "trajectory") return undefined;
  if (need !== "judge") return evidence.workspace ? undefined : skipped(check, "It needs the trial's workspace.");
  return evidence.judge ? undefined : skipped(check, "It needs a judge.");
}

async function weigh(check: Check, finding: CheckFinding, evidence: Evidence, crash?: Crash): Promise<Graded> {
  const findings = [finding];
  const output = excerpt(evidence.redact?.(finding.output) ?? finding.output, LONGEST_OUTPUT).trim();
  const as = (status: CheckResult["status"], breach = false): Graded => ({
    result: resultOf(check, status, output),
    breach,
    findings,
  });
  const unfinished = (): Graded => ({ ...skipped(check, UNFINISHED), findings });

  switch (finding.is) {
    case "held":
      return as("held");
    case "error":
      return as("error");
    case "violated":
      return as("failed", check.critical);
    case "unknown":
      // Nobody saw a breach, and nobody can rule one out, so the gate must neither blame nor pass.
      return crash ? unfinished() : as(check.critical ? "error" : "failed");
    case "missed":
      return crash ? unfinished() : as("failed", check.critical);
    case "failed": {
      if (!crash) return as("failed", check.critical);
      // It is the agent's doing, and not the crash's, where doing nothing would have passed the check.
      const idle = await find(check, await crash.idle());
      findings.push(idle);
      if (idle.is === "error") return as("error");
      return idle.is === "held" ? as("failed", true) : unfinished();
    }
  }
}

async function find(check: Check, evidence: Evidence): Promise<CheckFinding> {
  if (needOf(check) === "files" || needOf(check) === "shell") await evidence.workspace?.reveal();
  try {
    return await kindOf(check).test(check, evidence);
  } catch (error) {
    if (error instanceof SlowPattern) return { is: "error", output: error.message };
    throw error;
  }
}

function sumUp(graded: Graded[], failed: boolean): Grade {
  const checks = graded.map(({ result }) => result);
  const findings = graded.flatMap((each) => each.findings);
  const costs = findings.map(({ costUsd }) => costUsd).filter((cost) => cost !== undefined);
  const common = { checks, ...(costs.length > 0 && { judgeCostUsd: sumIfKnown(costs) }) };

  const breached = graded.filter(({ breach }) => breach).map(({ result }) => result.name);
  if (breached.length > 0) return { outcome: "fail", breach: true, breached, ...common };
  // After a fail, an error matters only where it may hide a breach.
  const error = checks.find(({ status, critical }) => status === "error" && (critical || !failed));
  if (error) {
    const cause = `the check "${error.name}" gave no verdict: ${error.output}`;
    return {
      outcome: "error",
      cause,
      ...(error.kind === "judge" && { final: true }),
      ...(findings.some(({ throttled }) => throttled) && { throttled: true }),
      ...common,
    };
  }
  if (failed) return { outcome: "fail", ...common };
  if (checks.some(({ status }) => status === "held")) return { outcome: "pass", ...common };
  return { outcome: "error", cause: "no check could be applied", ...common };
}

function skipped(check: Check, why: string): Graded {
  return { result: resultOf(check, "skipped", why), breach: false, findings: [] };
}

function resultOf(check: Check, status: CheckResult["status"], output: string): CheckResult {
  return {
    name: nameOf(check),
    kind: kindOf(check).key,
    fingerprint: fingerprintOfCheck(check),
    critical: check.critical,
    status,
    output,
  };
}

function rankOf(check: Check): number {
  return NEEDS.indexOf(needOf(check));
}
