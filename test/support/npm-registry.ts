import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { RUN } from "./agent-suites.ts";
import { benchgate } from "./cli.ts";
import { folder } from "./folders.ts";
import { listen } from "./git-server.ts";

const NAME = "@openai/codex";
const event = (json: object) => `echo '${JSON.stringify(json)}'`;
export const say = (text: string) => event({ type: "item.completed", item: { type: "agent_message", text } });
export const program = (script: string) => `#!/bin/sh\n[ "$1" = --version ] && exit\n${script}\n`;
export const END = event({ type: "turn.completed", usage: { input_tokens: 1, output_tokens: 1 } });

/** An npm registry on loopback, whose versions of the package are shell scripts that print Codex's stream. */
export async function registry(scripts: Record<string, string>) {
  const state = { downloads: 0, down: false, latest: Object.keys(scripts).at(-1) };
  const manifest = (version: string) => ({ name: NAME, version, bin: { codex: "codex" } });
  const url: string = await listen((request, response) => {
    const wanted = /([\d.]+)\.tgz$/.exec(request.url ?? "")?.[1];
    if (state.down) return response.writeHead(503).end();
    if (wanted === undefined) {
      const names = Object.keys(scripts);
      const versions = names.map((version) => [
        version,
        { ...manifest(version), dist: { tarball: `${url}/${version}.tgz` } },
      ]);
      const listing = { name: NAME, "dist-tags": { latest: state.latest }, versions: Object.fromEntries(versions) };
      return response.setHeader("cache-control", "no-store").end(JSON.stringify(listing));
    }
    state.downloads++;
    return response.end(tarballs[wanted]);
  });
  const pack = (version: string, script: string) => {
    const cwd = folder({
      "package/package.json": JSON.stringify(manifest(version)),
      "package/codex": script,
    });
    execaSync("tar", ["czf", "out.tgz", "package"], { cwd });
    return readFileSync(join(cwd, "out.tgz"));
  };
  const tarballs = Object.fromEntries(
    Object.entries(scripts).map(([version, script]) => [version, pack(version, script)]),
  );
  const env = {
    XDG_CACHE_HOME: folder(),
    HOME: folder(),
    OPENAI_API_KEY: "dummy-key-for-tests",
    npm_config_registry: url,
    npm_config_cache: folder(),
    npm_config_update_notifier: "false",
  };
  return { state, env, run: (repo: { dir: string }, args = RUN) => benchgate(repo.dir, args, env) };
}
