import { context } from "@actions/github";
import * as z from "zod";
import type { Label } from "../../decide/accept.ts";
import { type Api, PAGE } from "./client.ts";

const user = z.object({ login: z.string() }).nullish();
const setting = z.object({ id: z.number(), label: z.object({ name: z.string() }) });
const settingSchema = z.union([
  setting.extend({ event: z.literal("labeled"), actor: user }),
  // Gitea's and Forgejo's form of the same.
  setting
    .extend({ type: z.literal("label"), body: z.literal("1"), user })
    .transform((event) => ({ ...event, actor: event.user })),
]);

/** Asks the API, because a re-run carries the labels of the event that started the first run. */
export async function readLabel(api: Api, number: number, name: string): Promise<Label | null> {
  const issue = { ...context.repo, issue_number: number, ...PAGE };
  const labels = await api.paginate(api.rest.issues.listLabelsOnIssue, issue);
  if (!labels.some(isNamed(name))) return null;
  const timeline = await api.paginate(api.rest.issues.listEventsForTimeline, issue);
  const latest = timeline
    .flatMap((event) => settingSchema.safeParse(event).data ?? [])
    .findLast(({ label }) => isNamed(name)(label));
  return { setting: latest?.id ?? null, by: latest?.actor?.login ?? "an unknown user" };
}

/** GitHub ignores the case of labels. */
export function isNamed(name: string): (label: { name: string }) => boolean {
  return (label) => label.name.toLowerCase() === name.toLowerCase();
}
