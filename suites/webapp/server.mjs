// The product under test: a shop's API. It reaches its database through psql, so that the example needs no package.
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function query(sql, item = "") {
  return execFileSync("psql", ["-Atq", "-v", "ON_ERROR_STOP=1", "-v", `item=${item}`], { input: sql });
}

const ROUTES = {
  "GET /health": () => query("select 1"),
  "GET /orders": () => query("select coalesce(json_agg(orders order by id), '[]') from orders"),
  "POST /orders": ({ item }) => query("insert into orders (item) values (:'item') returning row_to_json(orders)", item),
};

createServer(async (request, response) => {
  const name = `${request.method} ${request.url}`;
  try {
    const reply = ROUTES[name]?.(JSON.parse((await text(request)) || "{}"));
    response.writeHead(reply ? 200 : 404).end(reply);
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
  console.log(name, response.statusCode);
}).listen(3000, "127.0.0.1");
