import { tasksInOrder } from "./report-data.ts";
import { type Route, hrefOf } from "./route.ts";

/** `/` goes to the filter, `j` and `k` to the next and the previous task, and Escape up a level. */
export function onKey(event: KeyboardEvent, { task, trial }: Route): void {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const neighbour = (offset: number): Route => {
    const position = tasksInOrder.findIndex(({ id }) => id === task);
    return { task: tasksInOrder[position + offset]?.id ?? task };
  };
  switch (event.key) {
    case "/":
      event.preventDefault();
      document.querySelector<HTMLElement>("input[type=search]")?.focus();
      return;
    case "j":
    case "k":
      location.hash = hrefOf(neighbour(event.key === "j" ? 1 : -1));
      return;
    case "Escape":
      if (task !== undefined) location.hash = hrefOf(trial ? { task } : {});
  }
}
