import type { Command } from "commander";
import { registerCompare } from "./compare.ts";
import { registerDemo } from "./demo.ts";
import { registerDoctor } from "./doctor.ts";
import { registerGate } from "./gate.ts";
import { registerHistory } from "./history.ts";
import { registerImport } from "./import.ts";
import { registerInit } from "./init.ts";
import { registerPlan } from "./plan.ts";
import { registerRecord } from "./record.ts";
import { registerRegrade } from "./regrade.ts";
import { registerReport } from "./report.ts";
import { registerReview } from "./review.ts";
import { registerRun } from "./run.ts";
import { registerStore } from "./store.ts";
import { registerValidate } from "./validate.ts";

/** Each command imports its job only when it runs, so that `--help` and `--version` start fast. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerGate,
  registerRecord,
  registerRun,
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
