import { context } from "@actions/github";
import { type Credential, git } from "../git/git.ts";
import { addressOf } from "../git/remote-address.ts";
import type { Inputs } from "./inputs.ts";

export interface GitAccess {
  /** For this repository's commits, the library and shared tasks. */
  credentials: Credential[];
  store: { remote: string; storeBranch: string; credentials: Credential[] };
}

/** Where each token may go: to the server that runs this job, and `store-token` to the store's. */
export async function findRemotes(inputs: Inputs, workspace: string): Promise<GitAccess> {
  const { token, libraryToken, storeRepo, storeToken, storeBranch } = inputs;
  const servers = [...new Set([context.serverUrl, context.apiUrl].map((url) => new URL(url).origin))];
  const own = servers.map((server): Credential => ({ server, token }));
  const library = libraryToken
    ? servers.map((server): Credential => ({ server, token: libraryToken, only: "library" }))
    : [];
  const remote = storeRepo ? addressOf(storeRepo, context.serverUrl, workspace) : await ownAddress(workspace);
  const forStore =
    storeToken && /^https?:/i.test(remote) ? [{ server: new URL(remote).origin, token: storeToken }] : own;
  return { credentials: [...own, ...library], store: { remote, storeBranch, credentials: forStore } };
}

/** The checkout's `origin` if it points to this repository: under act, that is the only way to reach it. */
async function ownAddress(workspace: string): Promise<string> {
  const usual = addressOf(`${context.repo.owner}/${context.repo.repo}`, context.serverUrl, workspace);
  const asked = git(workspace).raw("remote", "get-url", "origin");
  const origin = (await asked.catch(() => "")).trim();
  // On the job's own server it may be a fork, whose baseline cannot be trusted. The token is no use over SSH.
  return /^(https?:|file:|\/)/i.test(origin) && !origin.startsWith(`${context.serverUrl}/`) ? origin : usual;
}
