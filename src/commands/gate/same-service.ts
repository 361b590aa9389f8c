import type { Reason } from "../../decide/model.ts";
import { servicesOf } from "../../trial/task-environment.ts";
import type { PreparedArms } from "../shared/prepare-arms.ts";

/** Where the base and the change would send the same request to a service that neither starts, no trial could show the change. */
export function sameService({ ready, runner: { suite } }: PreparedArms): Reason | undefined {
  const [baseline, candidate] = [ready.get("baseline"), ready.get("candidate")];
  const service = candidate?.agent.service;
  // With `confirm: false` the base is never called: its stored trials are of what was deployed then.
  if (!candidate || !service || service.request !== baseline?.agent.service?.request || !suite.policy.confirm)
    return undefined;
  if (service.port !== undefined && suite.tasks.every((task) => servicesOf(candidate, task).length > 0))
    return undefined;
  const text =
    "The change was not tested: the base and the change would send the same request to the same address. " +
    "Start the agent from $BENCHGATE_SOURCE under the treatment's `services`, or list in `paths` the files that it is sent.";
  return { kind: "untested", verdict: "inconclusive", text };
}
