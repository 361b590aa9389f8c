import { removeTrees } from "../../lib/process/remove.ts";

const WAIT_MS = 500;
const MOST_WAITING = 128;

export interface Trash {
  /** Resolves at once, unless removal has fallen behind. A folder with a library in it counts for more. */
  discard(dir: string, size: "small" | "large"): Promise<void>;
  empty(): Promise<void>;
}

/** Removes folders in batches, beside the trials: an `rm` for each would cost as much as a quick trial does. */
export function openTrash(): Trash {
  let waiting: string[] = [];
  let weight = 0;
  let timer: NodeJS.Timeout | undefined;
  let removing = Promise.resolve();

  const flush = (): void => {
    const batch = waiting;
    clearTimeout(timer);
    [waiting, weight, timer] = [[], 0, undefined];
    // What stays is tried again, and reported, when the scratch folder goes.
    if (batch.length > 0) removing = removing.then(() => removeTrees(...batch)).catch(() => {});
  };
  return {
    async discard(dir, size) {
      waiting.push(dir);
      weight += size === "large" ? MOST_WAITING / 4 : 1;
      timer ??= setTimeout(flush, WAIT_MS);
      if (weight < MOST_WAITING) return;
      const earlier = removing;
      flush();
      await earlier;
    },
    empty() {
      flush();
      return removing;
    },
  };
}
