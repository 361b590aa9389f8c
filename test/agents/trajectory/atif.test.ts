import { readFileSync } from "node:fs";
import fc from "fast-check";
import { type TestContext, describe, expect, test } from "vitest";
import { fromAtif } from "../../../src/agents/trajectory/atif-read.ts";
import { toAtif } from "../../../src/agents/trajectory/atif-write.ts";
import { callsOf } from "../../../src/agents/trajectory/calls.ts";
import type { Trajectory } from "../../../src/agents/trajectory/model.ts";
import { InputError } from "../../../src/lib/input/errors.ts";
import { needData } from "../../support/needs.ts";
import { trajectoryWith } from "./build.ts";

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));
const sample = (context: TestContext, name: string) =>
  JSON.parse(readFileSync(needData(context, `formats/harbor/${name}`), "utf8"));

describe("ATIF", () => {
  test("is written with the fields that its specification requires, and our own only under extra", () => {
    const atif = asJson(toAtif(trajectoryWith([{ tool: "bash", input: "ls", output: "a" }], { answer: "Done." })));
    expect(atif).toEqual({
      schema_version: "ATIF-v1.7",
      agent: { name: "test", version: "unknown" },
      steps: [
        { step_id: 1, source: "user", message: "Do the job." },
        {
          step_id: 2,
          source: "agent",
          message: "",
          tool_calls: [{ tool_call_id: "call_1", function_name: "bash", arguments: { input: "ls" } }],
          observation: { results: [{ source_call_id: "call_1", content: "a", extra: expect.any(Object) }] },
        },
        { step_id: 3, source: "agent", message: "Done." },
      ],
      final_metrics: { total_steps: 3 },
      extra: expect.any(Object),
    });
  });

  test("shows other readers what a failed call said", () => {
    const atif = asJson(toAtif(trajectoryWith([{ tool: "bash", input: "ls", error: "no such file" }])));
    expect(atif.steps[1].observation.results[0]).toMatchObject({ content: "no such file", extra: { is_error: true } });
  });

  test("gives back any trajectory that benchgate wrote", () => {
    const text = fc.string({ maxLength: 3 });
    const figure = fc.option(fc.nat());
    const call = fc.record(
      {
        kind: fc.constant("call"),
        tool: text,
        input: fc.jsonValue(),
        output: text,
        error: text,
        refused: fc.boolean(),
        skills: fc.array(text),
      },
      { requiredKeys: ["kind", "tool", "input"] },
    );
    const trajectories = fc.record({
      agent: fc.record({ name: text, version: fc.option(text) }),
      model: fc.option(text),
      prompt: text,
      events: fc.option(fc.array(fc.oneof(call, fc.record({ kind: fc.constant("message"), text })))),
      answer: text,
      usage: fc.record({
        inputTokens: figure,
        cachedTokens: figure,
        outputTokens: figure,
        costUsd: figure,
        uncachedCostUsd: figure,
      }),
      fallback: fc.option(fc.boolean()),
    });
    const property = fc.property(trajectories, (trajectory) => {
      expect(fromAtif(asJson(toAtif(trajectory as Trajectory)))).toEqual(asJson(trajectory));
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });

  test("is read as OpenHands writes it", (context) => {
    const trajectory = fromAtif(sample(context, "openhands_hello-world.trajectory.json"));
    expect(trajectory).toMatchObject({
      agent: { name: "openhands", version: "1.1.0" },
      prompt: expect.stringMatching(/^Create a file/),
      usage: { inputTokens: 220, cachedTokens: null, outputTokens: 80, costUsd: 0.00135 },
    });
    expect(callsOf(trajectory)?.map(({ tool }) => tool)).toEqual(["str_replace_editor", "finish"]);
  });

  test("is read across a continuation, with its copied context and its totals counted once", (context) => {
    const name = "terminus_2_hello-world-context-summarization-linear-history.trajectory";
    const trajectory = fromAtif(sample(context, `${name}.json`), sample(context, `${name}.cont-1.json`));
    expect(trajectory.usage).toMatchObject({ inputTokens: 7802, outputTokens: 1030 });
    expect(trajectory.events?.filter(({ kind }) => kind === "message")).toHaveLength(7);
  });

  test("that is damaged gets an error that says where", () => {
    const atif = { ...toAtif(trajectoryWith([])), steps: [{ source: "robot", message: "" }] };
    expect(() => fromAtif(atif)).toThrow(/at steps\.0\.source/);
    fc.assert(
      fc.property(fc.jsonValue(), (json) => {
        expect(() => fromAtif(json)).toThrow(InputError);
      }),
      { seed: 6 },
    );
  });
});
