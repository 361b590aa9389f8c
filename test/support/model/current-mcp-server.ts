// A real MCP server for tests, which refuses every version of the protocol before the current one.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

function docsServer() {
  const server = new McpServer({ name: "docs", version: "1.0.0" });
  const tool = { description: "Searches the manual", inputSchema: z.object({ query: z.string() }) };
  server.registerTool("search_docs", tool, ({ query }) => ({ content: [{ type: "text", text: `Page on ${query}` }] }));
  return server;
}

serveStdio(docsServer, { legacy: "reject" });
