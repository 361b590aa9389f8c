import { execa } from "execa";
import type { Bench } from "./row.ts";

export interface Timed {
  seconds: number;
  stderr: string;
}

/**
 * Runs Node, which must exit 0. The shell holds the stopwatch and the environment is bare, because whatever a launcher
 * or a setting adds to every start would flatter a ratio to `node -e 0`.
 */
export async function timeNode(
  { node }: Bench,
  args: string[],
  { cwd, env }: { cwd?: string; env?: object } = {},
): Promise<Timed> {
  const script = 'TIMEFORMAT="took %R"; time "$@" >/dev/null';
  const { stderr } = await execa("bash", ["-c", script, "bash", node, ...args], {
    cwd,
    env: { PATH: process.env["PATH"], ...env },
    extendEnv: false,
    stdin: "ignore",
  });
  return { seconds: Number(/took (\S+)$/.exec(stderr)?.[1]), stderr };
}
