import { type TestContext, expect, test } from "vitest";
import { folder } from "../support/folders.ts";
import { missing } from "../support/needs.ts";
import { OK, scripted } from "../support/trials.ts";

const OWN_MOUNTS = ["--map-root-user", "--mount"];
const FILL = "head -c 20000000 /dev/zero";

/** Runs a script while a disk of 8 MB is mounted on `dir`. */
async function withSmallDisk(context: TestContext, repo: ReturnType<typeof scripted>, dir: string, script: string) {
  const mount = `mount -t tmpfs -o size=8m small "${dir}"`;
  if ((await repo.unshared(context, OWN_MOUNTS, mount)).failed) missing(context, "no small disk can be mounted here");
  return repo.unshared(context, OWN_MOUNTS, `${mount}; ${script}`);
}

test("a disk that fills during a trial stops the run, blames no agent and keeps what was finished", async (context) => {
  const repo = scripted({ tasks: { a: ["true", OK], b: [`${FILL} > big`, OK] }, run: { concurrency: 1 } });
  const full = await withSmallDisk(context, repo, repo.tmp, 'once; code=$?; ls "$TMPDIR"; exit $code');
  expect([full.exitCode, full.stdout, full.stderr]).toEqual([2, "", expect.stringContaining("The disk is full")]);
  expect(repo.outcomes()).toEqual({ a: "pass" });
  await repo.once({}, "--resume");
  expect(repo.trials().map(({ task, outcome }) => task + outcome)).toEqual(["apass", "bpass"]);
  expect(repo.leftovers()).toEqual([]);
});

test("where the output folder's disk fills, the run stops, and goes on from its log once there is room", async (context) => {
  const [disk, notes] = [folder(), folder()];
  const fillsOnce = `mkdir ${notes}/filled && ${FILL} > ${disk}/big; true`;
  const repo = scripted({ tasks: { a: [`mkdir ${notes}/ran`, OK], b: [fillsOnce, OK] }, run: { concurrency: 1 } });
  const script = `once --out ${disk}/out; code=$?; rm ${disk}/big; cp -r ${disk}/out ${notes}/out; exit $code`;
  const full = await withSmallDisk(context, repo, disk, script);
  expect([full.exitCode, full.stderr, repo.leftovers()]).toEqual([2, expect.stringContaining("The disk is full"), []]);
  // Task a would fail if it ran again.
  const { exitCode, stdout } = await repo.once({}, "--out", `${notes}/out`, "--resume", "--json");
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    { arms: { current: { passRate: 1 } }, spent: { trials: 2 } },
  ]);
});
