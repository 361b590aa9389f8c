// A job may have installed its own checkout: on PATH, by `npm link` or by `pip install`. Both arms would then run that
// one version, and no change could fail. Such a program or import is sent to the arm's own source, or stops the run.
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { quote } from "shlex";
import { orNothing } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isWithin } from "../../lib/input/paths.ts";

/** In the exchange folder: the name of something that could only have come from the checkout. */
export const USED_CHECKOUT = "used-checkout";

/** Folders to put at the front of the variables of those names. Each is unset where it is not needed. */
export interface Redirects {
  PATH?: string;
  PYTHONPATH?: string;
}

/** Writes the redirects that this job needs into `dir`. */
export function redirectCheckout(checkout: string, dir: string, path: string, home: string | undefined): Redirects {
  if (home && isWithin(checkout, home)) return {};
  const dirs = [...new Set(path.split(delimiter))].filter((each) =>
    statSync(each, { throwIfNoEntry: false })?.isDirectory(),
  );
  const redirects: Redirects = {};
  const write = (variable: keyof Redirects, name: string, text: string): void => {
    mkdirSync((redirects[variable] = join(dir, variable)), { recursive: true });
    writeFileSync(join(dir, variable, name), text, { mode: 0o755 });
  };
  for (const [name, file] of programsIn(checkout, dirs)) write("PATH", name, shimOf(name, checkout, file));
  const siteFiles = [...new Set(dirs.map((each) => realpathSync(dirname(each))))].flatMap(siteFilesUnder);
  if (siteFiles.some((file) => readFileSync(file, "utf8").includes(checkout))) {
    write("PYTHONPATH", "sitecustomize.py", `CHECKOUT = ${JSON.stringify(checkout)}\n${SITE_CUSTOMIZE}`);
  }
  return redirects;
}

export function usedCheckoutError(name: string): InputError {
  return new InputError(
    `\`${name}\` is installed from this job's own checkout, so the base and the change would run the same version of it. ` +
      "Build it in the treatment's `build` and run it from $BENCHGATE_SOURCE. If it is not under test, install it outside the checkout.",
  );
}

/** The programs that PATH leads to in the checkout, apart from other people's: those in node_modules, .venv and the like. */
function programsIn(checkout: string, dirs: string[]): [name: string, file: string][] {
  const first = new Map<string, string>();
  for (const dir of dirs.toReversed()) {
    const real = realpathSync(dir);
    for (const entry of entriesOf(real)) {
      const file = join(real, entry.name);
      first.set(entry.name, entry.isSymbolicLink() && existsSync(file) ? realpathSync.native(file) : file);
    }
  }
  const isOwn = (file: string): boolean =>
    isWithin(checkout, file) &&
    !/^\.|(^|\/)node_modules\//.test(relative(checkout, file)) &&
    !["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(file, "../..", mark))) &&
    ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & 0o100100) === 0o100100;
  return [...first].filter(([, file]) => isOwn(file));
}

/** The files in which pip says where a package came from, for a Python at this prefix or for each of pyenv's. */
function siteFilesUnder(prefix: string): string[] {
  const inside = (dir: string, name: RegExp): string[] =>
    entriesOf(dir).flatMap((entry) => (name.test(entry.name) ? join(dir, entry.name) : []));
  return [prefix, ...inside(join(prefix, "versions"), /./)]
    .flatMap((each) => inside(join(each, "lib"), /^python3/))
    .flatMap((lib) => inside(lib, /-packages$/))
    .flatMap((site) => inside(site, /\.pth$|^__editable__.*finder\.py$|\.dist-info$/))
    .map((path) => (path.endsWith(".dist-info") ? join(path, "direct_url.json") : path))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function entriesOf(dir: string): { name: string; isSymbolicLink(): boolean }[] {
  return orNothing(() => readdirSync(dir, { withFileTypes: true })) ?? [];
}

/** The library's `setup` has no source, and tests nothing. */
function shimOf(name: string, checkout: string, file: string): string {
  return `#!/bin/sh
own="\${BENCHGATE_SOURCE:-$(printf %s ${quote(checkout)})}"/${quote(relative(checkout, file))}
[ -x "$own" ] && exec "$own" "$@"
echo ${quote(name)} >"$BENCHGATE_EXCHANGE/${USED_CHECKOUT}"
exit 126
`;
}

/** Python runs this at its start. It changes only what would have been imported from the checkout. */
const SITE_CUSTOMIZE = `
import glob, importlib, json, os, sys
from urllib.parse import unquote

def in_checkout(path):
    return (path + "/").startswith(CHECKOUT + "/") and "site-packages" not in path

def in_source(path):
    return os.environ["BENCHGATE_SOURCE"] + path[len(CHECKOUT):] if in_checkout(path) else path

class Copies:
    """Packages that were copied from the checkout, where the source has no known place for them."""
    files = {}

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        found = name in cls.files and importlib.machinery.PathFinder.find_spec(name)
        if found and (found.origin or cls.files[name]).startswith(cls.files[name]):
            with open(os.environ["BENCHGATE_EXCHANGE"] + "/${USED_CHECKOUT}", "w") as mark:
                mark.write(name)
            raise ImportError(name + " is installed from the job's checkout")

def redirect(site):
    for pth in glob.glob(site + "/*.pth"):
        with open(pth, errors="replace") as lines:
            for path in filter(in_checkout, map(str.strip, lines)):
                sys.path[:] = [each for each in sys.path if each != path] + [in_source(path)]
    for origin in glob.glob(site + "/*.dist-info/direct_url.json"):
        with open(origin) as text, open(os.path.dirname(origin) + "/RECORD") as record:
            data = json.load(text)
            if in_checkout(unquote(data["url"])[len("file://"):]) and not data.get("dir_info", {}).get("editable"):
                Copies.files.update({line.replace(".", "/").split("/")[0]: site for line in record})

if "BENCHGATE_SOURCE" in os.environ:
    import importlib.machinery
    for site in [each for each in sys.path if each.endswith("-packages")]:
        redirect(site)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({key: in_source(path) for key, path in module.MAPPING.items()})
    sys.meta_path.insert(0, Copies)

# The interpreter may have a sitecustomize of its own.
sys.path.remove(os.path.dirname(__file__))
ours = sys.modules.pop("sitecustomize")
try:
    importlib.import_module("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = ours
`;
