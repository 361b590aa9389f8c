import { execa } from "execa";
import type { Bench } from "./row.ts";

export interface Timed {
  seconds: number;
  stderr: string;
}

/**
 * Runs Node, which must exit with `exit`. The shell holds the stopwatch and the environment is bare, because whatever a launcher
 * or a setting adds to every start would flatter a ratio to `node -e 0`.
 */
export async function timeNode(
  { node }: Bench,
  args: string[],
  { cwd, env, exit = 0 }: { cwd?: string; env?: object; exit?: number } = {},
): Promise<Timed> {
  const script = 'TIMEFORMAT="took %R"; time "$@" >/dev/null';
  const { stderr, exitCode } = await execa("bash", ["-c", script, "bash", node, ...args], {
    cwd,
    env: { PATH: process.env["PATH"], ...env },
    extendEnv: false,
    stdin: "ignore",
    reject: false,
  });
  if (exitCode !== exit) throw new Error(`node ${args.join(" ")} exited with ${exitCode}:\n${stderr}`);
  return { seconds: Number(/took (\S+)$/.exec(stderr)?.[1]), stderr };
}
