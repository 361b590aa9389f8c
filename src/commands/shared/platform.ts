import { InputError } from "../../lib/input/errors.ts";

/** Trials need a POSIX shell and process groups. */
export function refuseUnsupported(): void {
  const { platform } = process;
  if (platform === "linux" || platform === "darwin") return;
  const advice = platform === "win32" ? "Run it in WSL, or on a Linux runner." : "Run it on Linux.";
  throw new InputError(`benchgate runs on Linux and macOS, and this is ${platform}. ${advice}`);
}
