import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { isWithin } from "../../lib/input/paths.ts";
import type { Host } from "./host.ts";
import { INSIDE } from "./sandbox/paths.ts";
import { linkKeptFolders } from "./toolchains.ts";

/** Folders that all of an arm's environments share, read-only. */
export interface SharedFolders {
  source?: string;
  /** The agent's installation. */
  agent?: string;
}

type Name = keyof SharedFolders | "workspace" | "home" | "exchange" | "tools" | "tmp";

/** The path that programs have for one of these folders. */
export function seenPath(host: Host, name: Name, outside: string): string {
  return host.sandbox ? INSIDE[name] : outside;
}

/** The path that programs have for a file in the source or in the agent's installation. */
export function seenPathIn(host: Host, shared: SharedFolders, file: string): string {
  const name = (["source", "agent"] as const).find((each) => shared[each] && isWithin(shared[each], file));
  return name ? join(seenPath(host, name, shared[name]!), relative(shared[name]!, file)) : file;
}

/** Makes a HOME that holds only links: to what a `setup` installed, and to what the suite lets trials read. */
export function makeHome(host: Host, home: string, tools: string): void {
  mkdirSync(home);
  linkKeptFolders(home, tools, seenPath(host, "tools", tools));
  const { paths, home: own } = host.readable;
  for (const path of paths.filter((each) => own && isWithin(own, each))) {
    const link = join(home, relative(own!, path));
    if (paths.some((other) => other !== path && isWithin(other, path))) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(path, link);
  }
}
