import * as z from "zod";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { skillTag } from "../../lib/text/skill-tag.ts";
import { refuse } from "../parse.ts";
import { casesIn, headerSchema, keysOf, optionalText, parseKeys, flagSchema, oneOf, skillOf } from "./cases.ts";
import { STATEMENT_KEYS } from "./skill-evals.ts";
import type { TaskSource } from "./source.ts";

const caseSchema = z.object({
  id: optionalText,
  query: optionalText,
  prompt: optionalText,
  should_trigger: flagSchema,
});

/** Requests that should load a skill, and requests that should not. */
export const triggerSet: TaskSource = {
  reads(file) {
    const keys = new Set(casesIn(file).cases.flatMap(keysOf));
    return keys.has("should_trigger") && !STATEMENT_KEYS.some((key) => keys.has(key));
  },
  read(file) {
    const { header, cases } = casesIn(file);
    const { name } = skillOf(file, parseKeys(headerSchema, header, file), header.part);
    const seen = new Map<string, boolean>();
    return cases.flatMap((listed) => {
      const { part } = listed;
      const { id, should_trigger, ...given } = parseKeys(caseSchema, listed, file);
      const prompt = oneOf({ prompt: given.prompt, query: given.query }, part, file);
      if (prompt === undefined) throw refuse(part, [], `${part.label} has no "query". Add it.`);
      if (id === undefined) {
        if (seen.get(prompt) === should_trigger) return [];
        if (seen.has(prompt))
          throw refuse(
            part,
            [],
            `${part.label} has an earlier case's query, and the opposite "should_trigger". Keep one.`,
          );
        seen.set(prompt, should_trigger);
      }
      const task = {
        // A position would give every later case another's stored trials when one is inserted.
        id: `${name}/trigger-${id?.trim() ?? fingerprintOf([prompt]).slice(0, 6)}`,
        prompt,
        tags: [skillTag(name), "trigger"],
        trigger: true,
        rubric: [{ skill: should_trigger ? name : { never: name } }],
      };
      return { task, part };
    });
  },
};
