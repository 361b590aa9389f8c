import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { type Files, folder } from "../support/folders.ts";
import { needNamespace } from "../support/namespace.ts";
import { missing, needProgram } from "../support/needs.ts";
import { hub } from "./rig/hub.ts";

const INSTALL = ["apt-get update -q", "apt-get install -qy bubblewrap passt"];

/** A runner without bubblewrap. Its `sudo` runs nothing but the stand-ins beside it. */
function runner(RUNNER_ENVIRONMENT: string | undefined, aptGet = "") {
  const bin = folder({ calls: "" });
  const note = `echo "\${0##*/} $*" >> ${bin}/calls`;
  const programs = {
    sudo: `[ "$1" = -n ] && shift && exec ${bin}/"$@"`,
    "apt-get": `${note}\n${aptGet}`,
    sysctl: note,
  };
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return {
    env: { RUNNER_ENVIRONMENT, PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin` },
    calls: () => readFileSync(join(bin, "calls"), "utf8").split("\n").filter(Boolean),
  };
}

/** In a mount namespace of its own, the job sees Ubuntu's restriction of user namespaces. */
const AS_UBUNTU = [
  "unshare",
  "-rm",
  "sh",
  "-ec",
  `mount -t tmpfs none /proc/sys/kernel; echo 1 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns
  exec "$@"`,
  "sh",
];

async function gateOn({ env }: ReturnType<typeof runner>, sandbox: string, changes: Files, under?: string[]) {
  const github = await hub({ tasks: ["count"], suite: { run: { sandbox } }, treatment: { env: {} } });
  return github.run(github.openPull(changes).event(), { env, under });
}

test("on a hosted runner, a gate that needs the sandbox installs it and then runs in it", async (context) => {
  const programs = ["bwrap", "pasta"].map((name) => needProgram(context, name)).join(" ");
  const hosted = runner("github-hosted", `[ "$1" = update ] || ln -s ${programs} "\${0%/*}"`);
  const run = await gateOn(hosted, "on", { note: "" });
  expect([run.exitCode, run.outputs.verdict], run.log).toEqual([0, "pass"]);
});

test("a set-up that fails is a warning: the other commands still run, and so does the gate", async (context) => {
  needNamespace(context);
  if (["bwrap", "pasta"].every((name) => existsSync(`/usr/bin/${name}`)))
    missing(context, "nothing is left to install");
  const hosted = runner("github-hosted", "echo 'E: no route to the mirror' >&2; exit 100");
  const run = await gateOn(hosted, "auto", { note: "" }, AS_UBUNTU);

  expect(hosted.calls()).toEqual([...INSTALL, "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"]);
  expect(run.log).toContain(`GitHub-hosted runner: sudo -n ${INSTALL[1]}`);
  expect(run.warnings).toMatch(/Could not set up the sandbox.*no route to the mirror/);
  expect(run.outputs.verdict).toBe("pass");
});

test.for([
  ["a self-hosted runner", "self-hosted", "auto", "note", "pass"],
  ["a runner that does not say what it is", undefined, "auto", "note", "pass"],
  ["a suite that turns the sandbox off", "github-hosted", "off", "note", "pass"],
  ["a gate that is skipped", "github-hosted", "auto", "notes.md", "skipped"],
] as const)("nothing is run as root for %s", async ([, kind, sandbox, file, verdict], context) => {
  needNamespace(context);
  const machine = runner(kind);
  const run = await gateOn(machine, sandbox, { [file]: "" }, AS_UBUNTU);
  expect([run.outputs.verdict, machine.calls()]).toEqual([verdict, []]);
});
