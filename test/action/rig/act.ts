// Runs a workflow under act, for scripts inside a network namespace.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../../support/cli.ts";

/** The whole set-up that a new user is given. */
export const WORKFLOW = `on: { pull_request: {}, push: { branches: [main] } }
permissions: { contents: write, pull-requests: write }
jobs:
  agents:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: OWNER/benchgate@v1
        with: { suite: suites/sdk }
        env: { ANTHROPIC_API_KEY: "\${{ secrets.ANTHROPIC_API_KEY }}" }
`;

export interface ActOptions {
  dir: string;
  apiUrl: string;
  token: string;
}

/** `OWNER/benchgate@v1` is what a release holds: no sources and no node_modules. */
export function actRunner({ dir, apiUrl, token }: ActOptions) {
  const action = join(dir, "action");
  mkdirSync(action, { recursive: true });
  for (const name of ["action.yml", "package.json", "dist"]) {
    cpSync(join(ROOT, name), join(action, name), { recursive: true });
  }
  let runId = 0;
  return async (checkout: string, event: string, payload: object) => {
    writeFileSync(join(dir, "event.json"), JSON.stringify(payload));
    const flags = {
      platform: "ubuntu-latest=-self-hosted",
      eventpath: join(dir, "event.json"),
      "local-repository": `OWNER/benchgate@v1=${action}`,
      "container-daemon-socket": "-",
      "cache-server-addr": "127.0.0.1",
      "artifact-server-addr": "127.0.0.1",
      secret: [`GITHUB_TOKEN=${token}`, "ANTHROPIC_API_KEY=sk-ant-not-a-real-key"],
      env: ["GITHUB_REPOSITORY=dev/demo", `GITHUB_API_URL=${apiUrl}`, `GITHUB_RUN_ID=${++runId}`],
    };
    const args = Object.entries(flags).flatMap(([name, values]) =>
      [values].flat().map((value) => `--${name}=${value}`),
    );
    const { exitCode, all } = await execa("act", [event, "--action-offline-mode", ...args], {
      cwd: checkout,
      env: { ACT_DISABLE_VERSION_CHECK: "1" },
      reject: false,
      all: true,
      stdin: "ignore",
    });
    console.error(all);
    return { passed: exitCode === 0, verdict: /set-output:: verdict=(\w+)/.exec(all)?.[1], log: all };
  };
}
