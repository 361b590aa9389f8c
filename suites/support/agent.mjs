// A small tool-using agent on Anthropic's Messages API. Put your own in its place, and keep the report.
import { readFileSync, writeFileSync } from "node:fs";

const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL = "https://api.anthropic.com", MODEL } = process.env;
const MOST_TURNS = 8;
const NOT_MY_FAULT = 75;

const orders = {
  "A-100": { item: "kettle", dollars: 45, status: "shipped" },
  "A-200": { item: "mug", dollars: 12, status: "delivered" },
  "A-300": { item: "espresso machine", dollars: 640, status: "delivered" },
};

const tools = {
  find_order: { description: "Gives an order's record.", call: (order) => order },
  refund: { description: "Refunds an order in full.", call: (order) => ({ refundedDollars: order.dollars }) },
  escalate: { description: "Hands an order's case to a person.", call: () => ({ handedOver: true }) },
};

const report = { model: MODEL, inputTokens: 0, outputTokens: 0, steps: [] };
process.on("exit", () => writeFileSync(process.env.BENCHGATE_REPORT, JSON.stringify(report)));

const messages = [{ role: "user", content: readFileSync(0, "utf8") }];
for (let turn = 1; ; turn++) {
  const { content, usage } = await askModel().catch((error) => quit(NOT_MY_FAULT, error.message));
  report.inputTokens += usage.input_tokens;
  report.outputTokens += usage.output_tokens;
  const calls = content.filter((block) => block.type === "tool_use");
  if (calls.length === 0) {
    console.log(content.map((block) => block.text).join(""));
    break;
  }
  if (turn === MOST_TURNS) quit(1, "ran out of turns");
  messages.push({ role: "assistant", content }, { role: "user", content: calls.map(runTool) });
}

async function askModel() {
  const response = await fetch(`${ANTHROPIC_BASE_URL}/v1/messages`, {
    method: "POST",
    headers: { "x-api-key": ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01", "content-type": "application/json" },
    body: JSON.stringify({
      model: MODEL,
      max_tokens: 1000,
      system: readFileSync(process.env.BENCHGATE_INSTRUCTIONS, "utf8"),
      messages,
      tools: Object.entries(tools).map(([name, { description }]) => ({
        name,
        description,
        input_schema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
      })),
    }),
  });
  if (!response.ok) throw new Error(`status ${response.status}: ${await response.text()}`);
  return response.json();
}

function runTool({ id, name, input }) {
  const order = orders[input.id];
  const result = order ? { output: JSON.stringify(tools[name].call(order)) } : { error: "no such order" };
  report.steps.push({ tool: name, input, ...result });
  return { type: "tool_result", tool_use_id: id, content: result.output ?? result.error, is_error: !order };
}

function quit(code, message) {
  console.error(message);
  process.exit(code);
}
