import type { Reporter } from "../commands/shared/options.ts";
import { lineReporter, progressText } from "../commands/shared/reporter.ts";
import type { Progress } from "../decide/model.ts";
import { oneLine } from "../lib/text/escape.ts";

const REDRAW_MS = 100;

/** One line that is redrawn in a terminal, and plain lines anywhere else. */
export function terminalReporter(stream: NodeJS.WriteStream): Reporter & { close(): void } {
  if (!stream.isTTY || process.env["CI"] || process.env["TERM"] === "dumb") {
    return { ...lineReporter((line) => stream.write(`${line}\n`)), close: () => {} };
  }
  const draw = (text: string): void => void stream.write(`\r\u001B[2K${oneLine(text, (stream.columns || 80) - 1)}`);
  let pending: Progress | undefined;
  const timer = setInterval(() => {
    if (pending) draw(progressText(pending));
    pending = undefined;
  }, REDRAW_MS).unref();
  return {
    status: draw,
    progress: (progress) => void (pending = progress),
    close() {
      clearInterval(timer);
      draw("");
    },
  };
}
