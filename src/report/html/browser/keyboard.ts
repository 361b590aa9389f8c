import { matchingTasks } from "./filters.ts";
import { type Route, go } from "./route.ts";

/** The state of a history entry that opens with the focus in the filter. */
export const TO_FILTER = "filter";

/** `/` goes to the filter, `j` and `k` to the next and the previous task that it lets through, and Escape up a level. */
export function onKey(event: KeyboardEvent, { task, trial, filters = {} }: Route): void {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  switch (event.key) {
    case "/":
      event.preventDefault();
      if (task === undefined) focusFilter();
      else go({}, "pushState", TO_FILTER);
      return;
    case "j":
    case "k": {
      const tasks = matchingTasks(filters);
      const next = tasks[tasks.findIndex(({ id }) => id === task) + (event.key === "j" ? 1 : -1)];
      if (next) go({ task: next.id });
      return;
    }
    case "Escape":
      if (task !== undefined) go(trial ? { task } : {});
  }
}

export function focusFilter(): void {
  document.querySelector<HTMLElement>("input[type=search]")?.focus();
}
