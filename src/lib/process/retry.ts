import pRetry, { type Options } from "p-retry";

/** Tries again, with growing waits, for as long as the result calls for it. Gives the last result, whatever it is. */
export async function retryWhile<Result>(
  callsForMore: (result: Result) => boolean,
  attempt: () => Promise<Result>,
  options: Pick<Options, "retries" | "signal">,
): Promise<Result> {
  let last!: Result;
  const again = new Error("again");
  const tryOnce = async (): Promise<void> => {
    last = await attempt();
    if (callsForMore(last)) throw again;
  };
  await pRetry(tryOnce, { ...options, shouldRetry: ({ error }) => error === again }).catch((error: unknown) => {
    if (error !== again) throw error;
  });
  return last;
}
