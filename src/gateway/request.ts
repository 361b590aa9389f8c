import type { IncomingHttpHeaders } from "node:http";
import type { Json, Protocol } from "./protocols/protocol.ts";
import type { Route } from "./routes.ts";

/** A request that a trial's program sent to the gateway. */
export interface GatewayRequest {
  route: Route;
  method: string;
  /** Below the route's base URL. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Buffer;
  /** The body, where it is a JSON object. */
  json?: Json;
  /** Set if the request asks a model for a reply. */
  protocol?: Protocol;
  /** The trial's token, and the provider's key that replaces it, if any. */
  token: string;
  key: string | undefined;
}
