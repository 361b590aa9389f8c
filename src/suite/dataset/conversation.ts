import { mapValues } from "../../lib/collections.ts";
import type { InputError } from "../../lib/input/errors.ts";
import { asTyped } from "../../lib/text/lookalikes.ts";
import { MOST_TURNS, type UserSpec, messagesSchema } from "../conversation-schema.ts";
import { placeholdersIn, soleColumnOf } from "./placeholders.ts";
import type { DatasetRow } from "./sample.ts";

interface Filling {
  row: DatasetRow;
  filled: (text: string) => string;
  refuse: (problem: string) => InputError;
}

/** A placeholder for a list, with no other text, gives all its user messages. An optional one that is empty gives none. */
export function fillMessages(templates: string[], filling: Filling): string[] {
  const { row, refuse } = filling;
  const messages = templates.flatMap((template) => {
    const column = soleColumnOf(template);
    const list = column === undefined ? undefined : row.data(column);
    if (!Array.isArray(list)) return [fillText(template, "a turn", filling)].filter((text) => !isBlank(text));
    const { data, error } = messagesSchema.safeParse(
      list.map((item: unknown) => (typeof item === "number" ? String(item) : item)),
    );
    if (data) return data;
    const at = error.issues[0]?.path[0];
    const place = typeof at === "number" ? `item ${at + 1} of "${column}"` : `"${column}"`;
    throw refuse(
      `${place} is not a conversation. List up to ${MOST_TURNS} texts, or messages with a role and content.`,
    );
  });
  if (messages.length > MOST_TURNS) throw refuse(`this row has more than ${MOST_TURNS} turns. Shorten it.`);
  return messages;
}

export function fillUser({ goal, facts, ...rest }: UserSpec, filling: Filling): UserSpec {
  const text = (template: string): string => fillText(template, "the user", filling);
  const user = { ...rest, goal: text(goal) };
  if (isBlank(user.goal)) throw filling.refuse("the user's goal is empty. Fill it in.");
  if (typeof facts !== "object") return { ...user, facts: facts && text(facts) };
  return { ...user, facts: Array.isArray(facts) ? facts.map(text) : mapValues(facts, text) };
}

function fillText(template: string, what: string, { row, filled, refuse }: Filling): string {
  const needed = placeholdersIn(template).find(({ column, optional }) => !optional && isBlank(row.cells[column]!));
  if (!needed) return filled(template);
  throw refuse(`${what} needs "${needed.column}", which is empty. Fill it in, or write {{${needed.column}?}}.`);
}

function isBlank(text: string): boolean {
  return asTyped(text).trim() === "";
}
