import { type ClientRequest, type RequestOptions, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Duplex } from "node:stream";
import { connect as secureConnection } from "node:tls";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import type { Environment } from "../lib/process/environment.ts";

/** A loopback address connects to the environment's own services. */
export function requestTo(url: URL, environment: Environment, options: RequestOptions): ClientRequest {
  const local = loopbackOf(url);
  const proxy = proxyFor(url);
  const connect = (): Duplex => {
    const socket = environment.connect(local!);
    return url.protocol === "https:" ? secureConnection({ socket, host: local!.host }) : socket;
  };
  return (url.protocol === "https:" ? secureRequest : plainRequest)(url, {
    signal: environment.signal,
    createConnection: local && connect,
    agent: proxy ? new HttpsProxyAgent(proxy) : undefined,
    ...options,
  });
}

/** The job's proxy for an outside HTTPS address. Few proxies open a tunnel for plain HTTP. */
export function proxyFor(url: URL): string | undefined {
  return (url.protocol === "https:" && !loopbackOf(url) && getProxyForUrl(url.href)) || undefined;
}

export function loopbackOf({ hostname, port, protocol }: URL): { host: string; port: number } | undefined {
  if (!/^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/.test(hostname)) return undefined;
  return { host: hostname.replaceAll(/[[\]]/g, ""), port: Number(port) || (protocol === "https:" ? 443 : 80) };
}
