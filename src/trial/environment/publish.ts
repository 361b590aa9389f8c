import { once } from "node:events";
import { createServer } from "node:net";
import { execa } from "execa";
import { InputError, codeOf } from "../../lib/input/errors.ts";
import { listenersIn, portTables } from "./listeners.ts";

/** It is handed a socket that listens in the machine's network, and connects within its own. */
const BRIDGE = `
process.on("disconnect", () => process.exit()).on("message", (port, server) => {
  server.on("connection", (outer) => {
    const inner = net.connect({ host: "localhost", port, noDelay: true });
    outer.setNoDelay().on("error", () => inner.destroy()).pipe(inner).on("error", () => outer.destroy()).pipe(outer);
  });
  process.send(port);
});
`;

/**
 * Makes the ports that listen in an environment's network answer on the machine's loopback, until `signal` aborts.
 * Unlike `connectThrough`, it starts no program for each connection, which would distort times under load.
 */
export async function publishPorts(enter: string[], forwarded: number[], signal: AbortSignal): Promise<void> {
  const [command, ...args] = enter;
  const options = { env: {}, extendEnv: false, cancelSignal: signal };
  const { stdout } = await execa(command!, [...args, "/bin/cat", ...portTables()], options);
  const ports = new Set(listenersIn(stdout).map(({ port }) => port));
  const bridge = execa(command!, [...args, process.execPath, "-e", BRIDGE], {
    ...options,
    ipc: true,
    serialization: "json",
  });
  bridge.catch(() => {});
  for (const port of ports) {
    if (forwarded.includes(port)) continue;
    const server = createServer().listen(port, "127.0.0.1");
    await once(server, "listening").catch((error: unknown) => {
      throw new InputError(
        `A service needs port ${port} of this machine, which cannot be used (${codeOf(error)}). Free it.`,
      );
    });
    bridge.send(port, server);
    await Promise.race([once(bridge, "message"), bridge]).finally(() => server.close());
  }
}
