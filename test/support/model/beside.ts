// Usage: node beside.ts FOLDER COMMAND…
// Serves FOLDER/plays.json while the command runs, then writes what the model was asked to FOLDER/asked.json.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MODEL_PORT } from "./script.ts";
import { serveModel } from "./server.ts";

const [dir = "", program = "", ...args] = process.argv.slice(2);
const model = await serveModel(JSON.parse(readFileSync(join(dir, "plays.json"), "utf8")), MODEL_PORT);
const [code] = await once(spawn(program, args, { stdio: "inherit" }), "exit");
model.close();
writeFileSync(join(dir, "asked.json"), JSON.stringify(model.asked));
process.exitCode = code ?? 1;
