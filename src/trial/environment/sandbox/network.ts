import { existsSync, readFileSync } from "node:fs";
import { MachineError } from "../../../lib/process/system.ts";
import { descendantsOf } from "../../../lib/process/tree.ts";
import { loopbackListeners } from "../listeners.ts";
import { enter, startHolder } from "./holder.ts";
import { USER } from "./paths.ts";

export const RESOLVER_FILE = "/etc/resolv.conf";
/** pasta answers DNS queries to this link-local address, by asking the machine's own resolver. */
const FORWARDER = "169.254.0.53";
const LOCAL_RESOLVER = /^nameserver\s+127\.\S+/gm;

/** A loopback of its own, with a way to the outside network and to the ports that the job listens on. */
export interface Network {
  /** A command that runs its arguments in it. */
  enter: string[];
  /** The ports that lead to the job's. */
  forwarded: number[];
  close(): Promise<void>;
}

/** `ownPorts` lead to no server of the job's, so that one of those cannot answer for a trial's service. */
export async function openNetwork(programs: { pasta: string; bwrap: string }, ownPorts: number[]): Promise<Network> {
  const forwarded = [...new Set(loopbackListeners().map(({ port }) => port))].filter(
    (port) => !ownPorts.includes(port),
  );
  // Started as root, pasta would become `nobody`, which can neither be entered nor ended with its command.
  const id = String(USER.id);
  const unprivileged = [programs.bwrap, "--unshare-user", "--uid", id, "--gid", id, "--dev-bind", "/", "/"];
  const command = [
    process.getuid?.() === 0 ? unprivileged : [],
    [programs.pasta, "--config-net", "--foreground", "--quiet", "--no-map-gw"],
    ["-t", "none", "-u", "none", "-U", "none", "-T", forwarded.join(",") || "none"],
    resolverInside() === undefined ? [] : ["--dns-forward", FORWARDER],
    "--",
  ].flat();
  const holder = await startHolder(command, "echo ready");
  if ("problem" in holder) throw new MachineError(`the sandbox's network did not start (${holder.problem})`);
  return { enter: enter(descendantsOf(holder.pid).at(-1)!, "--net"), forwarded, close: () => holder.close() };
}

/** The resolver's settings for a trial, where the machine's own resolver is on a loopback that the trial lacks. */
export function resolverInside(): string | undefined {
  const settings = existsSync(RESOLVER_FILE) ? readFileSync(RESOLVER_FILE, "utf8") : "";
  const changed = settings.replaceAll(LOCAL_RESOLVER, `nameserver ${FORWARDER}`);
  return changed === settings ? undefined : changed;
}
