/** A flag for Node that has it print its peak memory as it exits. */
export const PRINT_PEAK = `--import=data:text/javascript,${encodeURIComponent(
  'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))',
)}`;

export function peakMegabytes(stderr: string): number {
  return (Number(/^peak (\d+)$/m.exec(stderr)?.[1]) * 1024) / 1e6;
}
