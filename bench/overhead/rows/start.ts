import { timeNode } from "../launch.ts";
import { interleaved } from "../measure.ts";
import { timePeer } from "../peer.ts";
import { NO_OP, projectOf } from "../project.ts";
import { type Row, ratio } from "../row.ts";

export const start: Row = async (bench) => {
  const project = projectOf(bench, { ...NO_OP, treatment: { ignore: ["notes.md"] } });
  project.commit({ "notes.md": "A change that cannot matter.\n" });
  const peer = await bench.peer();
  const home = bench.folder();
  const times = await interleaved(bench.rounds * 7, {
    node: async () => (await timeNode(bench, ["-e", "0"])).seconds,
    version: () => project.time("--version"),
    skipped: () => project.time("gate", "evals", "--base", "HEAD~1"),
    peer: async () => (peer ? timePeer(peer, ["--version"], home) : Number.NaN),
  });
  return [
    ratio("`--version`, to `node -e 0`", times.version, times.node, 2.5),
    ratio("a skipped gate, to `node -e 0`", times.skipped, times.node, 10),
    ...(peer ? [ratio("promptfoo's `--version`, to `node -e 0`", times.peer, times.node)] : []),
  ];
};
