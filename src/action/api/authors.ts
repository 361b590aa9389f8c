import type { Api } from "./client.ts";

interface Post {
  user?: { login: string } | null;
}

const JOB_TOKEN = "github-actions[bot]";

/** Keeps the comments or issues that a workflow wrote. Anyone can paste a marker, so only the author proves it. */
export async function ownPosts<Item extends Post>(api: Api, posts: Item[]): Promise<Item[]> {
  if (posts.every(({ user }) => user?.login === JOB_TOKEN)) return posts;
  const logins = [JOB_TOKEN, await ownerOfToken(api).catch(() => JOB_TOKEN)];
  return posts.filter(({ user }) => user && logins.includes(user.login));
}

async function ownerOfToken(api: Api): Promise<string> {
  try {
    return (await api.rest.users.getAuthenticated()).data.login;
  } catch {
    // An app's token may only ask this way.
    const { viewer } = await api.graphql<{ viewer: { login: string } }>("{ viewer { login } }");
    return viewer.login.replace(/(\[bot\])?$/, "[bot]");
  }
}
