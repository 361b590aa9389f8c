import { existsSync, readFileSync } from "node:fs";
import tls from "node:tls";
import { getProxyForUrl } from "proxy-from-env";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { known, once } from "../lib/collections.ts";

/** The files that the agents' own HTTP clients would have trusted. */
const CERTIFICATES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];
const SYSTEM_CERTIFICATES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

/** Connections to providers, by the job's proxy and certificate settings. */
export class Upstream {
  readonly #dispatchers = new Map<string, Dispatcher>();

  constructor(readonly env: NodeJS.ProcessEnv) {}

  to(baseUrl: string): Dispatcher {
    return once(this.#dispatchers, baseUrl, () => {
      const uri = getProxyForUrl(baseUrl);
      const secure = /^https:/i.test(baseUrl) || /^https:/i.test(uri) ? { secureContext: this.#secureContext() } : {};
      // The trial's own timeout ends a wait, however long a model thinks.
      const waits = { headersTimeout: 0, bodyTimeout: 0 };
      return uri
        ? new ProxyAgent({ ...waits, uri, requestTls: secure, proxyTls: secure })
        : new Agent({ ...waits, connect: secure });
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  #secureContext(): tls.SecureContext {
    const files = [...known(CERTIFICATES.map((name) => this.env[name])), ...SYSTEM_CERTIFICATES].filter(existsSync);
    return tls.createSecureContext({ ca: [...tls.rootCertificates, ...files.map((file) => readFileSync(file))] });
  }
}
