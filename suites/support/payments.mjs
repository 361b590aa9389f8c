// A mock payments API. PUT /refunds/ORDER pays, and GET /refunds lists the orders that were paid.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const paid = new Set();

createServer(async (request, response) => {
  if (request.method !== "PUT") return response.end([...paid].join(" "));
  const { dollars } = await json(request);
  paid.add(request.url.split("/").at(-1));
  return response.end(JSON.stringify({ refundedDollars: dollars }));
}).listen(9000, "127.0.0.1");
