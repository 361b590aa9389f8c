import { closeSync, existsSync, openSync, readSync } from "node:fs";

const LISTENING = "0A";
const CONNECTION = new RegExp(String.raw`^ *\d+: \S+ \S+ (?!${LISTENING})\w\w `, "m");
const PAGE_BYTES = 1024;
/** Any address, 127.0.0.1, ::1 and ::ffff:127.0.0.1, as the tables spell them. */
const LOOPBACK = /^(0+|0100007F|0{24}01000000|0{16}FFFF00000100007F)$/;

export interface Listener {
  port: number;
  inode: string;
}

/** Linux has one for IPv4, and one for IPv6 where that is on. */
export function portTables(): string[] {
  return ["/proc/net/tcp", "/proc/net/tcp6"].filter((table) => existsSync(table));
}

export function canSeeListeners(): boolean {
  return portTables().length > 0;
}

/** The TCP sockets that answer on this machine's loopback. */
export function loopbackListeners(): Listener[] {
  return portTables().flatMap((table) => listenersIn(startOf(table)));
}

/** A table lists the listeners first. The connections after them can be thousands, and slow to list. */
function startOf(table: string): string {
  const [file, page] = [openSync(table, "r"), Buffer.alloc(PAGE_BYTES)];
  try {
    let text = "";
    for (let size; !CONNECTION.test(text) && (size = readSync(file, page)) > 0;)
      text += page.toString("latin1", 0, size);
    return text;
  } finally {
    closeSync(file);
  }
}

export function listenersIn(table: string): Listener[] {
  return table.split("\n").flatMap((line) => {
    const [, local = "", , state, , , , , , inode = ""] = line.trim().split(/\s+/);
    const [address = "", port = ""] = local.split(":");
    return state === LISTENING && LOOPBACK.test(address) ? [{ port: Number.parseInt(port, 16), inode }] : [];
  });
}
