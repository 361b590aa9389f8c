// An MCP server with one sound tool, and one whose input schema is the JSON in its argument. No SDK would serve that.
const tools = [
  { name: "sound_tool", inputSchema: { type: "object" } },
  { name: "odd_tool", inputSchema: JSON.parse(process.argv[2]) },
];
require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    const serverInfo = { name: "odd", version: "1.0.0" };
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools },
    }[method];
    const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
  });
