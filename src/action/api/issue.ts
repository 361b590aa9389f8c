import { context } from "@actions/github";
import { type Marker, readMarker } from "../marker.ts";
import { ownPosts } from "./authors.ts";
import { type Api, PAGE } from "./client.ts";

/** The open issue that a workflow wrote with such a marker. */
export async function findIssue(
  api: Api,
  wanted: (marker: Marker) => boolean,
): Promise<{ number: number; marker: Marker } | undefined> {
  const marked = await api.paginate(
    api.rest.issues.listForRepo,
    { ...context.repo, state: "open", ...PAGE },
    ({ data }) =>
      data.flatMap(({ number, user, body, pull_request }) => {
        const marker = readMarker(body);
        return marker && !pull_request && wanted(marker) ? [{ number, user, marker }] : [];
      }),
  );
  return (await ownPosts(api, marked))[0];
}
