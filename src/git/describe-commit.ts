import { oneLine } from "../lib/text/escape.ts";
import { git } from "./git.ts";

const LONGEST_SUBJECT = 200;
const HTTP_FORM = /^(https?):\/\/(?:.*@)?([\w.:-]+)\/([\w./~-]+)$/;
const SSH_FORM = /^(?:ssh:\/\/(?:.*@)?([\w.-]+)(?::\d+)?\/|(?:[\w.-]+@)?([\w-]+\.[\w.-]+):)([\w~-][\w./~-]*)$/;

/** The commit's subject and its page on the forge, as far as this clone knows them. */
export async function describeCommit(root: string, commit: string): Promise<{ subject?: string; commitUrl?: string }> {
  const ask = (...args: string[]): Promise<string> =>
    git(root)
      .raw(args)
      .catch(() => "");
  const [subject, remote] = await Promise.all([
    ask("log", "-1", "--no-show-signature", "--format=%s", commit, "--"),
    ask("config", "--get", "remote.origin.url"),
  ]);
  return { subject: oneLine(subject, LONGEST_SUBJECT) || undefined, commitUrl: commitUrlOf(remote.trim(), commit) };
}

/** It leaves out the remote's user name, which may be a token. */
export function commitUrlOf(remote: string, commit: string): string | undefined {
  const [http, ssh] = [HTTP_FORM.exec(remote), SSH_FORM.exec(remote)];
  const page = http ? `${http[1]}://${http[2]}/${http[3]}` : ssh && `https://${ssh[1] ?? ssh[2]}/${ssh[3]}`;
  if (!page) return undefined;
  const route = page.startsWith("https://bitbucket.org/") ? "commits" : "commit";
  return `${page.replace(/(\.git)?\/?$/, "")}/${route}/${commit}`;
}
