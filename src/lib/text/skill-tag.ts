const PREFIX = "skill:";

/** The tag of the tasks that belong to a skill. */
export function skillTag(skill: string): string {
  return PREFIX + skill;
}

/** The skill that a task with these tags belongs to. */
export function skillOfTags(tags: string[]): string | undefined {
  return tags.find((tag) => tag.startsWith(PREFIX))?.slice(PREFIX.length);
}
