// A real MCP server for tests. With a port as its argument it serves HTTP, and wants a bearer token.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as z from "zod";

function docsServer() {
  const server = new McpServer({ name: "docs", version: "1.0.0" });
  const tool = { description: "Searches the manual", inputSchema: { query: z.string() } };
  server.registerTool("search_docs", tool, ({ query }) => ({
    isError: query === "",
    content: [{ type: "text", text: query ? `Page on ${query} in ${process.env.REGION}` : "Error: empty query" }],
  }));
  return server;
}

const [port] = process.argv.slice(2);
if (port === undefined) await docsServer().connect(new StdioServerTransport());
else {
  createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer docs-token") return void response.writeHead(403).end("Bad token");
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await docsServer().connect(transport);
    await transport.handleRequest(request, response);
  }).listen(Number(port), "127.0.0.1");
}
