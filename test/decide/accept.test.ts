import fc from "fast-check";
import { expect, test } from "vitest";
import { regressed } from "../../bench/report/synthetic-run.ts";
import { EMPTY_ACCEPT_STATE, type Label, accept, nextAcceptState } from "../../src/decide/accept.ts";
import type { Decision, Reason } from "../../src/decide/model.ts";

const FIRST = { fingerprint: "f1", commit: "c1" };
const LABEL = { setting: 1, by: "maintainer" };

const BROAD: Reason = { kind: "suite", verdict: "regression", text: "" };

function decisionOf(reasons: Reason[], suspects: string[] = []) {
  return {
    verdict: "regression",
    reasons,
    tasks: suspects.map((id) => ({ id, status: "suspect" })),
    rounds: 1,
  } as Decision;
}

/** The verdict on `later`, where the label was set while `shown` stood. */
function after(shown: Decision, later: Reason[], candidate = FIRST) {
  return accept(decisionOf(later), nextAcceptState(shown, EMPTY_ACCEPT_STATE, null, FIRST), LABEL, candidate).verdict;
}

test("accepting a broad drop lapses once both the commit and the fingerprint have changed", () => {
  const verdicts = ["f1 c1", "f1 c2", "f2 c1", "f2 c2"].map((pair) => {
    const [fingerprint, commit] = pair.split(" ");
    return after(decisionOf([BROAD]), [BROAD], { fingerprint, commit });
  });
  expect(verdicts).toEqual(["pass", "pass", "pass", "regression"]);
});

test("a broad drop's suspects are accepted with it, for as long as it is, and other suspects are not", () => {
  expect(after(decisionOf([BROAD], ["a"]), [regressed("a")])).toBe("pass");
  expect(after(decisionOf([BROAD], ["a"]), [regressed("b")])).toBe("regression");
  expect(after(decisionOf([BROAD], ["a"]), [regressed("a")], { fingerprint: "f2", commit: "c2" })).toBe("regression");
  expect(after(decisionOf([regressed("b")], ["a"]), [regressed("a")])).toBe("regression");
});

test("an accepted regression leaves an unfinished plan inconclusive, and another critical check blocking", () => {
  const budget: Reason = { kind: "budget", verdict: "inconclusive", text: "" };
  const breach = (subject: string): Reason => ({ ...regressed("a"), kind: "critical", subject });
  expect(after(decisionOf([regressed("a"), budget]), [regressed("a"), budget])).toBe("inconclusive");
  expect(after(decisionOf([regressed("a"), breach("one")]), [breach("two")])).toBe("regression");
});

test("a label whose event cannot be found is not taken to have been set again", () => {
  const state = nextAcceptState(decisionOf([regressed("a")]), EMPTY_ACCEPT_STATE, { setting: null, by: "" }, FIRST);
  expect(accept(decisionOf([regressed("a")]), state, LABEL, FIRST).verdict).toBe("regression");
});

test("in any order of runs and labellings, exactly the tasks shown when the label was last set are accepted", () => {
  const move = fc.oneof(fc.constantFrom("set", "remove"), fc.subarray(["a", "b", "c"]));
  const property = fc.property(fc.array(move, { maxLength: 30 }), (moves) => {
    let [state, label, shown, covered] = [EMPTY_ACCEPT_STATE, null as Label | null, [] as string[], [] as string[]];
    for (const [setting, each] of moves.entries()) {
      if (each === "set") [label, covered] = [{ setting, by: "maintainer" }, shown];
      else if (each === "remove") [label, covered] = [null, []];
      else {
        const candidate = { fingerprint: `f${setting}`, commit: `c${setting}` };
        const decision = accept(decisionOf(each.map(regressed)), state, label, candidate);
        const accepted = decision.reasons.filter(({ acceptedBy }) => acceptedBy).map(({ task }) => task);
        expect(accepted).toEqual(each.filter((task) => covered.includes(task)));
        [state, shown] = [nextAcceptState(decision, state, label, candidate), each];
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
