// A made-up warehouse as an MCP server over stdio. It uses no SDK, so that the example needs no `build` step.
import { createInterface } from "node:readline";

const items = [
  { sku: "LA-110", name: "desk lamp", inStock: 17 },
  { sku: "CH-204", name: "office chair", inStock: 6 },
  { sku: "DE-330", name: "standing desk", inStock: 0 },
];
let lastReservation = 1000;

const tools = {
  find_items: {
    description: "Finds items by name, and gives each one's SKU and how many are in stock.",
    properties: { name: { type: "string" } },
    call: ({ name }) => items.filter((item) => item.name.includes(name.toLowerCase().replace(/s$/, ""))),
  },
  reserve: {
    description: "Reserves items by SKU, and gives the reservation's number.",
    properties: { sku: { type: "string" }, quantity: { type: "integer", minimum: 1 } },
    call({ sku, quantity }) {
      const item = items.find((each) => each.sku === sku);
      if (!item) throw new Error(`unknown SKU ${sku}. Look it up with find_items.`);
      if (item.inStock < quantity) throw new Error(`only ${item.inStock} in stock.`);
      item.inStock -= quantity;
      return { reservation: `R-${++lastReservation}` };
    },
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stock", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([name, { description, properties }]) => ({
      name,
      description,
      inputSchema: { type: "object", properties, required: Object.keys(properties) },
    })),
  }),
  "tools/call"({ name, arguments: input }) {
    try {
      return { content: [{ type: "text", text: JSON.stringify(tools[name].call(input)) }] };
    } catch (error) {
      return { isError: true, content: [{ type: "text", text: error.message }] };
    }
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const reply = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
