// docs/replay.md lists every kind here. A mask that is too wide hides a change from the gate, so each is tied to the
// program that prints it, to the clock, or to having been seen to vary.
import { type Clock, DATE, TIME, UNIX_TIME, isNow, isToday, isUnixNow } from "./clock.ts";

const DURATION = String.raw`(?:\d{1,4}m ?)?\d{1,12}(?:\.\d{1,20})? ?(?:[mµn]?s|secs?|(?:milli)?seconds?)\b`;
const pattern = (source: string): RegExp => new RegExp(source.replaceAll("DURATION", DURATION), "g");

/** What well-known programs print differently on every run. Each match is replaced by its groups. */
export const NOISE: RegExp[] = [
  // The agent CLIs' own notes on a tool call.
  /("(?:wall_time_seconds|original_token_count)":)[\d.e-]+/g,
  /("chunk_id":")\w{6}(")/g,
  /^(Wall time:? )[\d.]+( seconds)$/g,
  /^(Chunk ID: |Original token count: )\w+$/g,
  /(<total_tokens>)\d+( tokens left)/g,
  /(<duration_ms>|^duration_ms: (?=\d+<\/usage>))\d+/g,
  /^( - OS Version: \w+ ).*/g,
  // node:test, Jest, Vitest and Mocha.
  /^([#ℹ] duration_ms )[\d.]+$/g,
  /^( +duration_ms: )\d+\.\d{2,}$/g,
  pattern(String.raw`^( {0,40}(?:[✔✖✓✕×√▶❯﹣]|PASS|FAIL|\d+ passing)(?: .{0,500}?)?) \(DURATION\)( # .*)?$`),
  pattern(String.raw`^( {1,40}[✓×❯] .{0,500}?) \d+ms$`),
  pattern(String.raw`^(Time: {8})DURATION(?:, estimated DURATION)?$`),
  pattern(String.raw`^( {3}Duration {2})DURATION \(.*\)$`),
  // pytest, unittest, go test and cargo.
  /^(?:=+ )?((?:\d+ [a-z]+(?:, )?){1,8}|no tests ran) in \d+\.\d\ds(?: \([\d:]+\))?(?: =+)?$/g,
  /^(Ran \d+ tests? in )\d+\.\d{3}s$/g,
  /^((?:ok {2}|FAIL)(?:\t|\\t)\S{1,500}?(?:\t|\\t))\d+\.\d{3}s/g,
  /^( {0,40}--- (?:PASS|FAIL|SKIP): \S+ )\(\d+\.\d\ds\)$/g,
  pattern(String.raw`^( {4}Finished .{0,200}target\(s\) in |test result: .{0,200}; finished in )DURATION$`),
  /( at 0x)[\da-f]{9,16}(>)/g,
  // npm, Vite, esbuild, Yarn, pnpm, Next.js, webpack and the shell's `time`.
  pattern(String.raw`^((?:added|removed|changed|up to date)\b[\w ,]{0,100} in )(?:\d+m|DURATION)$`),
  /(_logs\/)[\dT_-]+Z(-debug-\d+\.log)/g,
  pattern(
    String.raw`^( {0,4}(?:VITE v\S+ +ready|✓ (?:built|Ready|Compiled)|(?:⚡ |✨ +)?Done|webpack \S+ compiled \w+) in )DURATION`,
  ),
  /^(real|user|sys)(?:\t|\\t)\d+m[\d.]+s$/g,
  // `ls -l`: dates, and the sizes of folders, which depend on the file system. Columns are as wide as their widest.
  /^([-l][-rwxsStT]{9})[.+@]? +\d+ +\S+ +\S+ +([\d.,]+[KMGT]?) +(?:[A-Z][a-z]{2} +\d+ +[\d:]{4,5}|[\d-]{10} [\d:.]+(?: [+-]\d{4})?)( )/g,
  /^(d[-rwxsStT]{9})[.+@]? +\d+ +\S+ +\S+ +[\d.,]+[KMGT]? +(?:[A-Z][a-z]{2} +\d+ +[\d:]{4,5}|[\d-]{10} [\d:.]+(?: [+-]\d{4})?)( )/g,
  // curl's progress meter, `stat`, and the use of resources in `ps aux`.
  /(?:\r|\\r|^)[ \d.kMG]{40,50}(?:[ \d-]{2}:[\d-]{2}:[\d-]{2} ){3}[ \d.kMG]{5}/g,
  /^(Device: )\S{1,20}(?:\t|\\t)Inode: \d+ +(Links: )/g,
  /^([\w+-]{1,32}) +(\d{1,8}) +\d+\.\d +\d+\.\d +\d+ +\d+ (\?|pts)\S* +[A-Z][\w<+]{0,4} +\S{5} +\d+:\d\d /g,
  // `git log`, whose commits a set-up may have made.
  /^(Date: {3})[A-Z][a-z]{2} [A-Z][a-z]{2} \d\d? [\d:]{8} \d{4} [+-]\d{4}$/g,
];

/** The first line of `ls -l` counts the file system's blocks. It is noise only before such rows. */
export const LS_TOTAL = /^total [\d.,]+[KMGT]?$/;
export const LS_ROW = /^[-ld][-rwxsStT]{9}/;

/** Gemini CLI adds this line if a process outlives its command, as one that was just killed does at random. */
export const OPTIONAL_LINE = /^Background PIDs: [\d, ]+$/;

/** A kind of value that may differ between a recording and its replay. */
export interface ValueMask {
  pattern: RegExp;
  /** Whether the two values are known to be equivalent. */
  same?(recorded: string, now: string, clocks: { recorded: Clock; now: Clock }): boolean;
  /**
   * Otherwise they match only if a replay on the recording's own arm saw a difference: in the same `line`, or for the
   * same `value`.
   */
  learned?: "line" | "value";
  /** The model may use it in a later call, so a replay must substitute the new value. */
  reused?: boolean;
}

const always = (): boolean => true;
const byClock =
  (test: (text: string, clock: Clock) => boolean): ValueMask["same"] =>
  (recorded, now, clocks) =>
    test(recorded, clocks.recorded) && test(now, clocks.now);

const COMMITS = [
  String.raw`(?<=^\[\S{1,200} (?:\(root-commit\) )?)[\da-f]{7,12}(?=\] )`,
  String.raw`(?<=^commit )[\da-f]{40}(?=$| \()`,
  String.raw`(?<=^HEAD is now at )[\da-f]{7,12}(?= \S)`,
];
/** As `git log --oneline` and `git rev-parse` print one. An order's id looks the same, so it must be seen to vary. */
const BARE_HASH = /(?<=^(?:\* )?)(?:[\da-f]{40}$|[\da-f]{7,12}(?= \S))/g;

/** The first pattern that matches a text applies. */
export const VALUES: ValueMask[] = [
  // Ids that the agent CLIs generate for sessions, subagents and background commands.
  {
    pattern:
      /(?<=\/claude-\d{1,10}\/[\w-]{1,300}\/)[\da-f-]{36}|(?<=agentId: |with ID: |<task-id>|\/tasks\/(?=\w+\.output))[a-z\d]{7,17}\b|\b(?:ses|tool)_[\da-f]{12}[A-Za-z\d]{14}\b/g,
    same: always,
    reused: true,
  },
  {
    pattern:
      /(?<=^Process Group PGID: |^Background PIDs: [\d, ]{0,200}|^\(node:|"session_id":|<command_sessions>[a-z\d ,;:|]{0,200}|^Process running with session ID |background \(PID: |^<(?:command [a-z ]{1,50})?shellId: )\d{1,8}\b/g,
    same: always,
    reused: true,
  },
  // The process id in a row of `ps aux`, as `NOISE` leaves it.
  { pattern: /(?<=^[\w+-]{1,32}\0)\d{1,8}(?=\0(?:\?|pts))/g, same: always, reused: true },
  { pattern: /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, learned: "value", reused: true },
  { pattern: new RegExp(COMMITS.join("|"), "g"), same: (recorded, now) => areUnrelated(recorded, now), reused: true },
  { pattern: BARE_HASH, learned: "value", reused: true },
  { pattern: DATE, same: byClock(isToday) },
  { pattern: TIME, same: byClock(isNow), learned: "line" },
  { pattern: UNIX_TIME, same: byClock(isUnixNow), reused: true },
  { pattern: pattern(String.raw`(?<![\w.])DURATION`), learned: "line" },
  {
    pattern:
      /(?<=(?:duration|elapsed|took|latency|uptime|time_|[a-z_]time|[a-z_]ms)[a-z_]{0,12}\\?"?[:=] ?)\d{1,12}(?:\.\d{1,20})?(?:e-\d+)?/gi,
    learned: "line",
  },
  { pattern: /(?<=\b(?:pid|process(?: id)?)\\?"?:?[ =]?)\d{1,8}\b/gi, learned: "line", reused: true },
  {
    pattern: /(?<=(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|\bport\\?"?:?[ =]?)[3-6]\d{4}\b/gi,
    learned: "line",
    reused: true,
  },
];

/** Two random ids share few characters, where an edit leaves most as they were. Plain numbers and words are not ids. */
export function areUnrelated(one: string, other: string): boolean {
  if (one.length !== other.length || one.length < 6) return false;
  const isId = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);
  if (!isId(one) && !isId(other) && !/[a-z][A-Z]/.test(`${one} ${other}`)) return false;
  return one.split("").filter((character, at) => character !== other[at]).length >= Math.min(one.length / 2, 6);
}
