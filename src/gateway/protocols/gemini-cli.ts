import { isObject } from "../../lib/input/json.ts";
import { type Json, parsed } from "./protocol.ts";

/** Gemini CLI lists skills in the order that its search of their folders happens to end, which differs from run to run. */
export function withSkillsInOrder(request: Json): Json {
  const { tools, systemInstruction } = request;
  const offered = JSON.stringify({ tools, systemInstruction });
  // A subagent's instructions name this tool and list the skills, although it is not given the tool.
  if (!offered.includes("activate_skill")) return request;
  const inOrder = (key: string, value: unknown): unknown => {
    if (key === "text" && typeof value === "string") {
      return value.replace(/(?<=<available_skills>\n)[^]*?(?=\n<\/available_skills>)/, (list) =>
        list
          .split(/\n(?= {2}<skill>)/)
          .sort()
          .join("\n"),
      );
    }
    if (!isObject(value) || value["name"] !== "activate_skill") return value;
    const sorted = JSON.stringify(value)
      .replace(/(?<=\(Available: )[^)]*/, (names) => names.split(", ").sort().join(", "))
      .replace(/(?<="enum":\[)[^\]]*/, (names) => names.split(",").sort().join(","));
    return parsed(sorted);
  };
  return { ...request, ...(JSON.parse(offered, inOrder) as Json) };
}
