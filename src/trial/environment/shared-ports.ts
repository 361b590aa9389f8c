import { readdirSync, readlinkSync } from "node:fs";
import { orNothing } from "../../lib/collections.ts";
import { isWithin } from "../../lib/input/paths.ts";
import { processesWith } from "../../lib/process/tree.ts";
import { canSeeListeners, loopbackListeners, type Listener } from "./listeners.ts";
import { INSIDE } from "./sandbox/paths.ts";

const LOOK_EVERY_MS = 50;
export const PORT_TAKEN = /EADDRINUSE|address already in use/i;

/** One trial's or one command's use of the machine's ports. */
export interface Turn {
  /** Whether another's server may have answered it. `said` is what its programs printed. */
  wasShared(said: string): boolean;
  end(): void;
}

/**
 * Where trials have no network of their own, one trial's server can answer another's check. They run side by side
 * until one of them listens on a port, and one at a time from then on.
 */
export class SharedPorts {
  #oneAtATime = false;
  readonly #running = new Set<{ alone: boolean; overlapped: boolean }>();
  readonly #waiting: { alone: boolean; start(): void }[] = [];
  readonly #known = new Set<string>();
  readonly #programStarts = new Map<Promise<unknown>, number>();
  #timer: NodeJS.Timeout | undefined;

  /** Trials' processes are known by their HOME, which is under `scratchDir`. */
  constructor(
    readonly scratchDir: string,
    readonly onOneAtATime: () => void,
  ) {}

  /** `listens` is whether it will start a server. Where ports cannot be watched, `maybe` counts as `yes`. */
  take(listens: "yes" | "maybe" | "unlikely"): Promise<Turn> {
    const state = { alone: listens === "yes" || (listens === "maybe" && !canSeeListeners()), overlapped: false };
    const turn: Turn = {
      wasShared: (said) => {
        if (state.overlapped && PORT_TAKEN.test(said)) this.#serialise();
        return state.overlapped && this.#oneAtATime;
      },
      end: () => {
        this.#running.delete(state);
        this.#admit();
      },
    };
    return new Promise((resolve) => {
      const start = (): void => {
        this.#running.add(state);
        if (this.#running.size > 1) for (const each of this.#running) each.overlapped = true;
        resolve(turn);
      };
      this.#waiting.push({ alone: state.alone, start });
      this.#admit();
    });
  }

  /** Reading the table of ports takes milliseconds, so it is read only while a program has run for some time. */
  watch<Result>(program: Promise<Result>): Promise<Result> {
    this.#programStarts.set(program, performance.now());
    return program.finally(() => this.#programStarts.delete(program));
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      const mayJoin = !this.#oneAtATime && !next.alone && ![...this.#running].some(({ alone }) => alone);
      if (this.#running.size > 0 && !mayJoin) break;
      this.#waiting.shift()!.start();
    }
    if (this.#running.size > 1 && !this.#oneAtATime && canSeeListeners()) {
      this.#timer ??= setInterval(() => this.#look(), LOOK_EVERY_MS).unref();
    } else if (this.#running.size === 0 || this.#oneAtATime) {
      clearInterval(this.#timer);
      this.#timer = undefined;
    }
  }

  #look(): void {
    const [earliest = Infinity] = this.#programStarts.values();
    if (performance.now() - earliest < LOOK_EVERY_MS) return;
    const fresh = loopbackListeners().filter(({ inode }) => !this.#known.has(inode));
    if (fresh.length === 0) return;
    for (const { inode } of fresh) this.#known.add(inode);
    const ours = processesWith("HOME", (home) => isWithin(this.scratchDir, home) || home === INSIDE.home);
    if (listenersOf(ours, fresh).length > 0) this.#serialise();
  }

  #serialise(): void {
    if (!this.#oneAtATime) this.onOneAtATime();
    this.#oneAtATime = true;
  }
}

/** The listeners that belong to one of these processes. */
export function listenersOf(pids: number[], among: Listener[] = loopbackListeners()): Listener[] {
  const paths = pids.flatMap(
    (pid) => orNothing(() => readdirSync(`/proc/${pid}/fd`))?.map((fd) => `/proc/${pid}/fd/${fd}`) ?? [],
  );
  const open = new Set(paths.map((path) => orNothing(() => readlinkSync(path))));
  return among.filter(({ inode }) => open.has(`socket:[${inode}]`));
}
