import { join } from "node:path";
import { jsonText } from "../lib/text/escape.ts";
import { FILES, writeJson, writeWhole } from "../results/files.ts";
import { lockFolder } from "../results/lock.ts";
import type { Run } from "../results/model.ts";
import { renderReport } from "./html/render.ts";
import { buildScorecard } from "./scorecard/build.ts";
import { renderJunit } from "./scorecard/junit.ts";
import { renderMarkdown } from "./scorecard/markdown.ts";
import type { Scorecard } from "./scorecard/model.ts";
import { resultOf } from "./scorecard/result.ts";

/** A run with the scorecard that was drawn from it, and the folder that its files went to. */
export interface Published extends Run {
  card: Scorecard;
}

/** Writes all that is drawn from a run. An entry point calls it once, when the decision is final. */
export function publish(run: Run, dir: string = run.dir!): Published {
  const card = buildScorecard(run);
  const unlock = lockFolder(dir);
  try {
    writeJson(join(dir, FILES.ending), run.ending);
    writeWhole(join(dir, FILES.result), `${jsonText(resultOf(card), 2)}\n`);
    writeWhole(join(dir, FILES.summary), renderMarkdown(card, {}));
    writeWhole(join(dir, FILES.junit), renderJunit(card));
    writeWhole(join(dir, FILES.report), renderReport(run, card));
  } finally {
    unlock();
  }
  return { ...run, card, dir };
}
