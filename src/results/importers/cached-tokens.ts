import { tokenFigures } from "./fields.ts";
import type { Imported } from "./model.ts";

/**
 * Input tokens should include the cached ones, but some of Harbor's agents count them separately. One trial with more cached
 * tokens than input shows that its system does, in all its trials.
 */
export function includeCachedTokens(parts: Imported[]): Imported[] {
  const apart = new Set<string>();
  for (const { trials } of parts) {
    for (const { system, report } of trials) {
      if ((report.cachedTokens ?? 0) > (report.inputTokens ?? Infinity)) apart.add(system.treatment);
    }
  }
  if (apart.size === 0) return parts;
  const warnings = [...apart].map(
    (name) => `\`${name}\` counts cached tokens separately from its input, so the two are added.`,
  );
  return parts.map((part) => ({
    ...part,
    warnings: [...part.warnings, ...warnings],
    trials: part.trials.map((trial) => {
      const { inputTokens, cachedTokens, outputTokens = null } = trial.report;
      if (!apart.has(trial.system.treatment) || inputTokens == null || !cachedTokens) return trial;
      return {
        ...trial,
        report: { ...trial.report, ...tokenFigures(inputTokens + cachedTokens, cachedTokens, outputTokens) },
      };
    }),
  }));
}
