import type { Command } from "commander";
import { registerDoctor, registerHistory, registerPlan } from "./analysis.ts";
import { registerBisect } from "./bisect.ts";
import { registerDemo } from "./demo.ts";
import { registerImport } from "./import.ts";
import { registerInit } from "./init.ts";
import { registerReview } from "./review.ts";
import { registerCompare, registerRegrade, registerReport } from "./saved-trials.ts";
import { registerStore } from "./store.ts";
import { registerGate, registerRecord, registerRun } from "./trials.ts";
import { registerValidate } from "./validate.ts";

/** Each command imports its code only when it runs, so that `--help` and `--version` start fast. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerGate,
  registerRecord,
  registerRun,
  registerBisect,
  registerCompare,
  registerPlan,
  registerReport,
  registerHistory,
  registerInit,
  registerValidate,
  registerDoctor,
  registerRegrade,
  registerImport,
  registerReview,
  registerStore,
  registerDemo,
];
