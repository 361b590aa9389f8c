import { context } from "@actions/github";
import { type Identity, isAbout } from "../identity.ts";
import { type Marker, readMarker } from "../marker.ts";
import { ownPosts } from "./authors.ts";
import { type Api, PAGE } from "./client.ts";

/** GitHub's limit for a comment or an issue, in characters. */
export const LONGEST_BODY = 65_536;

export interface Comment {
  id: number;
  marker: Marker;
}

/** A suite's comments, the latest run's first. There are several only if two runs created one at the same time. */
export async function findComments(api: Api, number: number, about: Identity, name: string | null): Promise<Comment[]> {
  const marked = await api.paginate(
    api.rest.issues.listComments,
    { ...context.repo, issue_number: number, ...PAGE },
    ({ data }) =>
      data.flatMap(({ id, user, body }) => {
        const marker = readMarker(body);
        return marker && isAbout(about, name, marker) ? [{ id, user, marker }] : [];
      }),
  );
  return (await ownPosts(api, marked)).sort((a, b) => b.marker.run.id - a.marker.run.id);
}

/** Leaves one comment with this body. */
export async function writeComment(api: Api, number: number, existing: Comment[], body: string): Promise<void> {
  const [kept, ...twins] = existing;
  if (kept) await api.rest.issues.updateComment({ ...context.repo, comment_id: kept.id, body });
  else await api.rest.issues.createComment({ ...context.repo, issue_number: number, body });
  for (const { id } of twins) await api.rest.issues.deleteComment({ ...context.repo, comment_id: id });
}

/** Run ids rise with time. A re-run keeps its old id, so it counts as old only where the commit has changed since. */
export function isOlder(mine: Pick<Marker, "run" | "head">, theirs: Marker): boolean {
  if (mine.run.id === theirs.run.id) return mine.run.attempt < theirs.run.attempt;
  return mine.run.id < theirs.run.id && !(mine.run.attempt > 1 && mine.head === theirs.head);
}
