import type { Api } from "./client.ts";

interface Post {
  user?: { login: string; type?: string } | null;
}

/** Keeps the comments or issues that a workflow wrote. Anyone can paste a marker, so only the author proves it. */
export async function ownPosts<Item extends Post>(api: Api, posts: Item[]): Promise<Item[]> {
  const byBot = (post: Item): boolean => post.user?.type === "Bot";
  if (posts.every(byBot)) return posts;
  // A personal token writes as its owner. An app's token, the job's included, may not ask who it is.
  const me = await api.rest.users.getAuthenticated().then(
    ({ data }) => data.login,
    () => undefined,
  );
  return posts.filter((post) => byBot(post) || (me !== undefined && post.user?.login === me));
}
