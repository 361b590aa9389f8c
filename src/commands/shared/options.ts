import type { Progress } from "../../decide/model.ts";
import type { Shard } from "../../decide/plans/shard.ts";
import type { Credential } from "../../git/git.ts";
import type { Selection } from "../../suite/select.ts";

/** What an entry point hands to every command. */
export interface CommandContext {
  cwd: string;
  /** Where secrets are read from. */
  env: NodeJS.ProcessEnv;
  /** Ends the command early; finished trials stay in the log. */
  signal: AbortSignal;
  reporter: Reporter;
  /** For fetching commits, the library and shared tasks. They reach no agent. */
  credentials?: Credential[];
  /** Installs what the sandbox needs. Only for a machine that benchgate may change. */
  setUpSandbox?: () => Promise<void>;
}

export interface Reporter {
  /** A step that may take a while: "Building the candidate". */
  status(text: string): void;
  progress(progress: Progress): void;
}

/** For commands that run trials. Paths start at `cwd`. */
export interface TrialOptions {
  /** A suite file or its folder. */
  suite: string;
  out: string;
  store: string;
  /** The base branch whose stored baseline is meant. */
  branch?: string;
  /** Branches to borrow a baseline from where that one has none, nearest first. */
  ancestors?: string[];
  /** Holds libraries, their set-up and installed agents between runs. */
  cache: string;
  /** For the Action, which hands recordings on by rules of their own. Otherwise they are in the cache. */
  recordings?: string;
  concurrency?: number;
  /** Resume from the log in `out`. `if-same` starts over if that log is from another run, and `true` refuses. */
  resume?: boolean | "if-same";
}

export interface GateCommandOptions extends TrialOptions, Selection {
  base: string;
  /** Unset for the working tree. */
  head?: string;
  /** Treatments for the arms, where they are not the suite's gated one. */
  baseline?: string;
  candidate?: string;
  suiteFrom?: "base" | "head";
  /** Only screen this share of the tasks. */
  shard?: Shard;
  /** The output folders of every shard, to join and confirm. */
  merge?: string[];
  /** Task ids, or `ACCEPT_KEYWORDS`: findings that are intended, and so do not decide. */
  accept?: string[];
}
