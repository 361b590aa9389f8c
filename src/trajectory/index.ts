export { fromAtif, isAtif } from "./atif-read.ts";
export { toAtif } from "./atif-write.ts";
export { callsOf, isTool } from "./calls.ts";
export { fallbackOf } from "./fallback.ts";
export { frictionOf } from "./friction.ts";
