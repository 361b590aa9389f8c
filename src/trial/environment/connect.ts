import { createConnection } from "node:net";
import type { Duplex } from "node:stream";
import { execa } from "execa";

/** Node has no way to open a socket in another network namespace, so a small program there passes the bytes on. */
const RELAY = `
const socket = net.connect({ host: process.argv[1], port: process.argv[2], allowHalfOpen: true });
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("end", () => process.stdin.destroy()).on("error", () => process.exit(1));
`;

/** Opens a TCP connection from within an environment's network. `enter` is unset where that is the machine's own. */
export function connectThrough(
  enter: string[] | undefined,
  { host, port }: { host: string; port: number },
  signal: AbortSignal,
): Duplex {
  if (!enter) return createConnection({ host, port, signal });
  const [command, ...args] = [...enter, process.execPath, "-e", RELAY, host, String(port)];
  const relay = execa(command!, args, { env: {}, extendEnv: false, buffer: false, cancelSignal: signal });
  relay.catch(() => {});
  return relay.duplex().on("close", () => relay.kill());
}
