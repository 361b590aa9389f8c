import { existsSync, readFileSync } from "node:fs";
import { join } from "shlex";
import { SYSTEM_PATH } from "./holder.ts";
import { findProgram } from "./programs.ts";

/** Ubuntu 24.04 and later refuse user namespaces to programs that have no AppArmor profile. */
const RESTRICTION = "kernel.apparmor_restrict_unprivileged_userns";
const PACKAGES = ["bubblewrap", "passt"];

const INSTALLERS = {
  "apt-get": [
    ["apt-get", "update", "-q"],
    ["apt-get", "install", "-qy", ...PACKAGES],
  ],
  dnf: [["dnf", "install", "-y", ...PACKAGES]],
  zypper: [["zypper", "install", "-y", ...PACKAGES]],
  pacman: [["pacman", "-S", "--noconfirm", ...PACKAGES]],
  apk: [["apk", "add", ...PACKAGES, "util-linux-misc"]],
};

/** The commands that root must run for the sandbox to work on this machine. None, where nothing known is missing. */
export function installCommands(path: string = process.env["PATH"] ?? ""): string[][] {
  const has = (program: string): boolean => findProgram(program, `${path}:${SYSTEM_PATH}`) !== undefined;
  const installer = Object.entries(INSTALLERS).find(([program]) => has(program))?.[1] ?? [];
  const setting = `/proc/sys/${RESTRICTION.replace(".", "/")}`;
  const isRestricted = existsSync(setting) && readFileSync(setting, "utf8").trim() === "1";
  return [
    ...(has("bwrap") && has("pasta") ? [] : installer),
    ...(isRestricted ? [["sysctl", "-w", `${RESTRICTION}=0`]] : []),
  ];
}

/** benchgate itself changes nothing on a machine that lasts. */
export function installAdvice(): string {
  const sudo = process.getuid?.() === 0 ? [] : ["sudo"];
  const commands = installCommands().map((command) => join([...sudo, ...command]));
  return commands.length > 0
    ? `To fix that, run \`${commands.join(" && ")}\`.`
    : "The sandbox needs bubblewrap, a recent passt, user namespaces and /dev/net/tun, which containers often lack.";
}
