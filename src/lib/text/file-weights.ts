import { once } from "../collections.ts";

const GENERATED =
  /(^|\/)(node_modules|vendor|dist|build|out|target|coverage|__pycache__|\.?venv|\.(next|cache|gradle|\w+_cache))\/|[.-]lock\.(json|yaml)$|\.(lock|map|min\.js|min\.css|log|pyc)$|(^|\/)go\.sum$/;
const GENERATED_WEIGHT = 0.001;

/**
 * How much of a limited diff each changed file deserves. The entries of a folder share its weight equally, so a
 * thousand files in one folder cannot crowd out one beside it. Lock files and build output get what is left over.
 */
export function weightsOf(paths: string[]): number[] {
  const entries = new Map<string, Set<string>>();
  const chains = paths.map((path) => {
    let folder = "";
    return path.split("/").map((name) => {
      const siblings = once(entries, folder, () => new Set<string>()).add(name);
      folder += `${name}/`;
      return siblings;
    });
  });
  return chains.map((chain, index) =>
    chain.reduce((weight, { size }) => weight / size, GENERATED.test(paths[index]!) ? GENERATED_WEIGHT : 1),
  );
}
