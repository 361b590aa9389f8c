import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { durationSchema } from "../../lib/input/quantities.ts";
import { EXIT_ERROR, endingOf, outputOf } from "../../lib/process/run.ts";
import { HELD, commonKeys, defineKind } from "../kind.ts";

export const runCheck = defineKind({
  key: "run",
  schema: z.strictObject({
    run: z.string().regex(/\S/, "expected a command").describe("A shell command. The check holds where it exits 0."),
    timeout: durationSchema.optional().describe("How long the command may take. By default, as long as the agent."),
    ...commonKeys,
  }),
  needs: () => "shell",
  label: ({ run }) => run,
  async test({ run, timeout }, { workspace }) {
    const finished = await workspace!.run(run, timeout);
    const { exitCode, timedOut } = finished;
    if (exitCode === 0 && !timedOut) return HELD;
    const said = stripVTControlCharacters(outputOf(finished)).replaceAll(`${workspace!.dir}/`, "").trim();
    const ending = `The command ${endingOf(finished)}.`;
    return {
      is: exitCode === EXIT_ERROR && !timedOut ? "error" : "failed",
      output: timedOut ? `${ending}\n${said}` : said || ending,
    };
  },
});
