import { useEffect, useState } from "preact/hooks";
import type { TrialRow } from "../model.ts";

/** Where in the report the reader is. It lives in the address, so that any place can be linked to. */
export interface Route {
  task?: string;
  trial?: Pick<TrialRow, "arm" | "index" | "attempt">;
  step?: number;
}

export function hrefOf({ task, trial, step }: Route): string {
  const fields = new URLSearchParams();
  if (task !== undefined) fields.set("task", task);
  if (trial) {
    fields.set("arm", trial.arm);
    fields.set("trial", String(trial.index));
    if (trial.attempt > 0) fields.set("attempt", String(trial.attempt));
  }
  if (step !== undefined) fields.set("event", String(step));
  return `#${fields.toString()}`;
}

export function trialHref(trial: TrialRow): string {
  return hrefOf({ task: trial.task, trial });
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}

function currentRoute(): Route {
  const fields = new URLSearchParams(location.hash.slice(1));
  const arm = fields.get("arm");
  return {
    task: fields.get("task") ?? undefined,
    trial:
      arm === null ? undefined : { arm, index: Number(fields.get("trial")), attempt: Number(fields.get("attempt")) },
    step: fields.has("event") ? Number(fields.get("event")) : undefined,
  };
}
