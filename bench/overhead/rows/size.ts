import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../project.ts";
import { type Row, megabytes } from "../row.ts";

const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepare"];

export const size: Row = async (bench) => {
  const cwd = bench.folder();
  const packed = await execa("npm", ["pack", "--silent", "--pack-destination", cwd], { cwd: ROOT });
  await execa("npm", ["install", "--offline", "--no-audit", "--prefix", cwd, join(cwd, packed.stdout.trim())]);
  const kibibytes = Number.parseInt((await execa("du", ["-sk", "node_modules"], { cwd })).stdout, 10);
  const manifest = readFileSync(join(cwd, "node_modules/benchgate/package.json"), "utf8");
  const { scripts = {} } = JSON.parse(manifest) as { scripts?: object };
  const hooks = INSTALL_SCRIPTS.filter((name) => name in scripts);
  return [
    megabytes("the installed package, on disk", (kibibytes * 1024) / 1e6, 10),
    { what: "install scripts", measured: hooks.join(", ") || "none", target: "none", holds: hooks.length === 0 },
  ];
};
