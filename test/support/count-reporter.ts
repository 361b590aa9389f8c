import type { Reporter, TestModule } from "vitest/node";

/** Ends the output with one plain line. A file that fails to load, or an error outside any test, counts as a failure. */
export const countReporter: Reporter = {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]) {
    const states = modules.flatMap((module) => [...module.children.allTests()].map((test) => test.result().state));
    const count = (state: string) => states.filter((each) => each === state).length;
    const brokenFiles = modules.filter(
      (module) => module.state() === "failed" && [...module.children.allTests("failed")].length === 0,
    );
    const skipped = count("skipped") > 0 ? `, ${count("skipped")} skipped` : "";
    const line = `${count("passed")} passed, ${count("failed") + brokenFiles.length + errors.length} failed${skipped}\n`;
    process.once("exit", () => process.stdout.write(line));
  },
};
