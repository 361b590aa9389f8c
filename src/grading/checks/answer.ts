import * as z from "zod";
import { saidEarlier } from "../../agents/trajectory/turns.ts";
import { commonKeys, defineKind } from "../kind.ts";
import { NEEDS_NUMBER, describeTests, hasItsNumber, testText, textKeys } from "../text.ts";

export const answerCheck = defineKind({
  key: "answer",
  schema: z.strictObject({
    answer: z
      .strictObject({
        ...textKeys,
        schema: z.record(z.string(), z.json()).optional().describe("Is JSON that fits this JSON Schema."),
      })
      .refine(
        (tests) => Object.keys(tests).length > 0,
        "An `answer` check needs one of equals, contains, lacks, matches, notMatches, number or schema.",
      )
      .refine(hasItsNumber, NEEDS_NUMBER)
      .describe(
        "Tests of the agent's final answer. All must pass. In a conversation, `lacks` and `notMatches` cover every turn.",
      ),
    ...commonKeys,
  }),
  needs: () => "trajectory",
  label: ({ answer }) =>
    `answer ${[...describeTests(answer), ...(answer.schema ? ["fits its schema"] : [])].join(", ")}`,
  async test({ answer }, { trajectory }) {
    const earlier = ((answer.lacks ?? answer.notMatches) === undefined ? [] : saidEarlier(trajectory)).map(
      ({ turn, text }) =>
        testText({ lacks: answer.lacks, notMatches: answer.notMatches }, text, `what the agent said in turn ${turn}`),
    );
    const last = testText(answer, trajectory.answer, "the answer");
    const all = [last, ...earlier];
    const finding = all.find(({ is }) => is === "violated") ?? all.find(({ is }) => is !== "held") ?? last;
    if (finding.is !== "held" || !answer.schema) return finding;
    const { testJson } = await import("../json-schema.ts");
    return testJson(answer.schema, trajectory.answer);
  },
});
