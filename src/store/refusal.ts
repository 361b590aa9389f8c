import { reasonOf } from "../git/git.ts";
import { InputError } from "../lib/input/errors.ts";
import { GitFailure, type StoreRemote, describeRemote } from "./mirror.ts";

const PROTECTED = /protected branch|GH006|GH013|rule violation|hook declined|not allowed to (push|create)/i;
const DENIED =
  /error: 40[134]|HTTP 40[134]|permission|denied|not granted|read.only|authentication failed|could not read Username|not found|does not appear to be a git repository|unable to create temporary object/i;

/** Trying again will not help. */
export function isFinal(error: unknown): boolean {
  return !(error instanceof GitFailure) || PROTECTED.test(error.message) || DENIED.test(error.message);
}

/** Git's failure as advice that names the permission to add. */
export function explainRefusal(error: unknown, remote: StoreRemote, access: "read" | "write"): unknown {
  if (!(error instanceof GitFailure)) return error;
  const said = /^remote: +(?:error: )?(\S.*?)\.?\s*$/m.exec(error.message)?.[1];
  const rejected = /\[remote rejected\].*\((.*)\)/.exec(error.message)?.[1];
  const cause = (isFinal(error) && said) || rejected || reasonOf(error);
  return new InputError(
    `Cannot ${access} ${describeRemote(remote)}: ${cause}. ${adviceFor(error.message, remote, access)}`,
  );
}

function adviceFor(message: string, { storeBranch }: StoreRemote, access: "read" | "write"): string {
  if (PROTECTED.test(message)) {
    return `The branch is protected. Exclude ${storeBranch} from the protection rule or ruleset, or use a token that may bypass it and has "contents: write".`;
  }
  if (DENIED.test(message)) {
    return `Check the address, and add "contents: ${access}" to the workflow's permissions. A store in another repository needs a token of its own with that permission.`;
  }
  return "Check the address and the network, and try again.";
}
