import type { Progress } from "../../decide/model.ts";
import { oneLine, terminalText } from "../../lib/text/escape.ts";
import { dollars, duration, plural } from "../../lib/text/format.ts";
import type { Reporter } from "./options.ts";

const LINE_EVERY_MS = 10_000;

/** For a CI log: a line now and then, and the first time in each step that the known work is done. */
export function lineReporter(write: (line: string) => void): Reporter {
  let last = { at: -Infinity, done: 0 };
  let caughtUp = false;
  return {
    status(text) {
      caughtUp = false;
      write(terminalText(oneLine(text)));
    },
    progress(progress) {
      const news = !caughtUp && progress.running + progress.waiting === 0;
      if (progress.done === last.done || (!news && performance.now() - last.at < LINE_EVERY_MS)) return;
      caughtUp ||= news;
      last = { at: performance.now(), done: progress.done };
      write(progressText(progress));
    },
  };
}

export function progressText({ done, running, waiting, costUsd, secondsLeft }: Progress): string {
  const left = running + waiting;
  return [
    `${done} of ${plural(done + left, "trial")} done`,
    costUsd === null ? "cost unknown" : `${dollars(costUsd)} spent`,
    ...(left > 0 && secondsLeft !== null ? [`about ${duration(Math.ceil(secondsLeft))} left`] : []),
  ].join(", ");
}
