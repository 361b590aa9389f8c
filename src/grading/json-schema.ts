import { Ajv, type Options, type ValidateFunction } from "ajv";
import addFormats from "ajv-formats";
import { Ajv2020 } from "ajv/dist/2020.js";
import { withinPatternTime } from "../agents/trajectory/pattern.ts";
import { once } from "../lib/collections.ts";
import { InputError, messageOf } from "../lib/input/errors.ts";
import { jsonIn } from "../lib/input/json.ts";
import { type CheckFinding, PASSED } from "./kind.ts";

// An unknown keyword stays an error: a misspelt `required` would let every answer through.
// In binary, 19.99 is not an exact multiple of 0.01.
const OPTIONS: Options = { strictTypes: false, strictTuples: false, logger: false, multipleOfPrecision: 6 };

const validators = new Map<string, ValidateFunction>();

export function testJson(schema: Record<string, unknown>, answer: string): CheckFinding {
  const validate = compileSchema(schema);
  const missed = (problem: string): CheckFinding => ({
    is: "missed",
    output: `${problem}. It reads:\n${answer.trim()}`,
  });
  const json = jsonIn(answer);
  if (json === undefined) return missed("The answer is not JSON");
  if (withinPatternTime("a pattern of the schema", () => validate(json))) return PASSED;
  const { instancePath, message, params } = validate.errors![0]!;
  const extra = "additionalProperty" in params ? ` ("${params["additionalProperty"]}")` : "";
  return missed(`The answer does not fit the schema: ${instancePath || "it"} ${message}${extra}`);
}

/** Draft 2020-12, unless the schema says that it is draft 7. */
export function compileSchema(schema: Record<string, unknown>): ValidateFunction {
  return once(validators, JSON.stringify(schema), () => {
    const ajv = String(schema["$schema"]).includes("draft-07") ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
    try {
      return addFormats(ajv).compile({ ...schema, $async: false });
    } catch (error) {
      throw new InputError(`\`answer.schema\` is not a valid JSON Schema: ${messageOf(error)}.`);
    }
  });
}
