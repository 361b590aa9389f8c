// A real Gitea on SQLite, for scripts inside a network namespace. It ends with the namespace.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pRetry from "p-retry";

const ORIGIN = "http://127.0.0.1:3000";

export async function startGitea(home: string) {
  mkdirSync(home, { recursive: true });
  const config = join(home, "app.ini");
  writeFileSync(
    config,
    `RUN_USER = git
WORK_PATH = ${home}
[server]
HTTP_ADDR = 127.0.0.1
ROOT_URL = ${ORIGIN}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[actions]
ENABLED = false
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`,
  );
  // Gitea refuses to run as root, which is who the namespace makes us.
  const gitea = (args: string[], options = {}) =>
    execa("unshare", ["--user", "--map-user=4000", "--map-group=4000", "gitea", "--config", config, ...args], {
      env: { USER: "git", HOME: home },
      ...options,
    });
  gitea(["web"], { stdio: "ignore", reject: false }).unref();
  await pRetry(() => fetch(`${ORIGIN}/api/v1/version`), { retries: 600, factor: 1, minTimeout: 200 });

  async function addUser(name: string) {
    const about = [
      "--username",
      name,
      "--email",
      `${name}@example.com`,
      "--random-password",
      "--must-change-password=false",
    ];
    const { stdout } = await gitea([
      "admin",
      "user",
      "create",
      ...about,
      "--access-token",
      "--access-token-scopes",
      "all",
    ]);
    const token = /\b[0-9a-f]{40}\b/.exec(String(stdout))![0];
    async function call(method: string, path: string, body?: object) {
      const headers = { authorization: `token ${token}`, "content-type": "application/json" };
      const response = await fetch(`${ORIGIN}/api/v1${path}`, {
        method,
        headers,
        ...(body && { body: JSON.stringify(body) }),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    }
    return { token, call };
  }
  return { origin: ORIGIN, apiUrl: `${ORIGIN}/api/v1`, addUser };
}
