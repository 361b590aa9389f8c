import { delimiter, isAbsolute } from "node:path";
import { expandValues } from "../../agents/expand-variables.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Treatment } from "../../suite/model.ts";
import { toolchainVariables } from "./toolchains.ts";

export type Variables = Record<string, string>;

/** These name files, which the sandbox must let through. */
export const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
];

/** Linux allows 128 KiB for one variable, with its name. */
const LONGEST_VARIABLE = 128 * 1024 - 2;

const LOCALE = /^(LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;
const PROXY = /^((https?|all|no)_proxy|NODE_USE_ENV_PROXY)$/i;

/** All that a program gets of the job's environment, secrets aside. */
export function inheritedFrom(job: NodeJS.ProcessEnv): Variables {
  const names = Object.keys(job).filter(
    (name) => LOCALE.test(name) || PROXY.test(name) || CERTIFICATE_VARIABLES.includes(name),
  );
  // A relative entry would let a file that the agent left in its workspace stand in for a check's program.
  const path = (job["PATH"] ?? "").split(delimiter).filter((dir) => isAbsolute(dir));
  return {
    ...pick(job, names),
    ...toolchainVariables(job),
    PATH: path.join(delimiter) || "/usr/local/bin:/usr/bin:/bin",
  };
}

/** The treatment's `env`, its `secrets` and the source's path. A value in `env` may use the last two, or what is inherited. */
export function treatmentVariables(
  treatment: Treatment,
  source: string,
  job: NodeJS.ProcessEnv,
  inherited: Variables,
): Variables {
  const given = { ...pick(job, treatment.secrets), BENCHGATE_SOURCE: source };
  return { ...expandValues(treatment.env, { env: { ...inherited, ...given } }, "env"), ...given };
}

export function pick(job: NodeJS.ProcessEnv, names: string[]): Variables {
  return Object.fromEntries(names.flatMap((name) => (job[name] === undefined ? [] : [[name, job[name]]])));
}

export function refuseUnfit(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (Buffer.byteLength(name + value) <= LONGEST_VARIABLE && !value.includes("\0")) continue;
    throw new InputError(
      `${name} is over 128 KB or contains a NUL character, so it cannot be an environment variable. Put the text in a file.`,
    );
  }
}
