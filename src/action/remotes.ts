import { context } from "@actions/github";
import { addressOf } from "../checkout/address.ts";
import { type Credential, git } from "../checkout/git.ts";
import type { Inputs } from "./inputs.ts";

export interface Remotes {
  /** For this repository's commits, the library and shared tasks. */
  credentials: Credential[];
  store: { remote: string; storeBranch: string; credentials: Credential[] };
}

/** Where each token may go: to the server that runs this job, and `store-token` to the store's. */
export async function findRemotes(inputs: Inputs, workspace: string): Promise<Remotes> {
  const { token, libraryToken, storeRepo, storeToken, storeBranch } = inputs;
  const servers = [...new Set([context.serverUrl, context.apiUrl].map((url) => new URL(url).origin))];
  const own = servers.map((server): Credential => ({ server, token }));
  const library = libraryToken
    ? servers.map((server): Credential => ({ server, token: libraryToken, only: "library" }))
    : [];
  const remote = storeRepo ? addressOf(storeRepo, context.serverUrl, workspace) : await originOf(workspace);
  const forStore =
    storeToken && /^https?:/i.test(remote) ? [{ server: new URL(remote).origin, token: storeToken }] : own;
  return { credentials: [...own, ...library], store: { remote, storeBranch, credentials: forStore } };
}

/** A job that only reads the store has no checkout, and the job's token is no use over SSH. */
async function originOf(workspace: string): Promise<string> {
  const origin = await git(workspace)
    .raw("remote", "get-url", "origin")
    .then(
      (url) => url.trim(),
      () => "",
    );
  const usable = /^(https?:|file:|\/)/i.test(origin);
  return usable ? origin : addressOf(`${context.repo.owner}/${context.repo.repo}`, context.serverUrl, workspace);
}
