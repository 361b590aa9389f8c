/** `Promise.all`, but it waits for every one before it throws, so that nothing is still at work when a job clears up. */
export async function allEnded<Value>(promises: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
