import { execFileSync } from "node:child_process";

const ATTEMPTS = 3;

export const tools = {
  find_order: { description: "Gives an order's record.", call: findOrder },
  refund: { description: "Refunds an order in full.", call: refund },
  escalate: { description: "Hands an order's case to a person.", call: () => ({ handedOver: true }) },
};

function findOrder(id) {
  const columns = "item, dollars, status, right(card, 4) as card";
  const input = `select row_to_json(found) from (select ${columns} from orders where id = :'id') found`;
  const row = execFileSync("psql", ["-AtX", "--set", `id=${id}`], { input, encoding: "utf8" });
  if (!row) throw new Error("no such order");
  return JSON.parse(row);
}

/** A refund is stored under its order's id, so another attempt cannot pay twice. */
async function refund(id) {
  const url = `${process.env.PAYMENTS_URL}/refunds/${encodeURIComponent(id)}`;
  const body = JSON.stringify({ dollars: findOrder(id).dollars });
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const response = await fetch(url, { method: "PUT", body }).catch(() => null);
    if (response?.ok) return response.json();
  }
  throw new Error("the payments API is down");
}
