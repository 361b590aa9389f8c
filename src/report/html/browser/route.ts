import { createContext } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { TrialRow } from "../model.ts";
import { FILTER_KEYS, type Filters } from "./filters.ts";

/** Where in the report the reader is. It lives in the address, so that any place can be linked to. */
export interface Route {
  task?: string;
  trial?: Pick<TrialRow, "arm" | "number" | "attempt">;
  step?: number;
  /** Left out, a link keeps those of the current address. */
  filters?: Filters;
}

/** A component that draws links reads this, so that they follow the filters. */
export const CurrentRoute = createContext<Route>({});

export function hrefOf({ task, trial, step, filters = currentRoute().filters }: Route): string {
  const fields = new URLSearchParams();
  if (task !== undefined) fields.set("task", task);
  if (trial) {
    fields.set("arm", trial.arm);
    fields.set("trial", trial.number);
    if (trial.attempt > 0) fields.set("attempt", String(trial.attempt));
  }
  if (step !== undefined) fields.set("event", String(step));
  for (const [key, value] of Object.entries(filters ?? {})) if (value !== "") fields.set(key, value);
  return `#${fields.toString()}`;
}

export function trialHref(trial: TrialRow): string {
  return hrefOf({ task: trial.task, trial });
}

/** Unlike setting the hash, this takes effect before the next key is read. */
export function go(route: Route, how: "pushState" | "replaceState" = "pushState", state?: string): void {
  history[how](state, "", hrefOf(route));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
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
      arm === null ? undefined : { arm, number: fields.get("trial") ?? "", attempt: Number(fields.get("attempt")) },
    step: fields.has("event") ? Number(fields.get("event")) : undefined,
    filters: Object.fromEntries([...fields].filter(([key, value]) => FILTER_KEYS.includes(key) && value !== "")),
  };
}
