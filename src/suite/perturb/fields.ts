import type { Random } from "../../decide/stats/random.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import { fill } from "../dataset/placeholders.ts";
import { FENCE, type PerturbInput, outside, outsideLiterals, pick, wordsOf } from "./text.ts";

/** `Label: value`, with a label of up to three words, alone on its line or in a list. */
const LABELLED = /^([ \t]{0,8}(?:[-*] )?)(\p{L}[\p{L}\p{N}_-]{0,30}(?: [\p{L}\p{N}_-]{1,30}){0,2})(: +|：)(\S.*\n?)/gmu;

export function withFieldMissing(subject: PerturbInput): string {
  const { task, settings, needed, random } = subject;
  const fields = fieldsOf(subject);
  // Unless told which, spare the longest field, which is the request itself where it is the only one.
  const [longest] = fields.toSorted((a, b) => b.value.length - a.value.length);
  const isNeeded = ({ value }: Field): boolean =>
    wordsOf(value).every((word) => needed.has(word)) || (settings.keep ?? []).some((phrase) => value.includes(phrase));
  const candidates = settings.fields ? fields : fields.filter((field) => field !== longest && !isNeeded(field));
  if (candidates.length === 0) return task.prompt;
  const { name } = pick(candidates, random);
  const blanked = withCells(subject, (column, cell) => (column === name ? "" : cell));
  return outside(FENCE, blanked, (part) =>
    part.replaceAll(LABELLED, (line, _indent, label: string) => (isSame(label, name) ? "" : line)),
  );
}

export function withFieldsReformatted(subject: PerturbInput): string {
  const { settings, random } = subject;
  const names = fieldsOf(subject).map(({ name }) => name);
  const isChosen = (name: string): boolean => !settings.fields || names.some((each) => isSame(each, name));
  const reformat = (text: string): string => outsideLiterals(text, settings.keep, (part) => respell(part, random));
  const prompt = settings.fields
    ? withCells(subject, (column, cell) => (isChosen(column) ? reformat(cell) : cell))
    : reformat(subject.task.prompt);
  const relabel = pick(LABEL_STYLES, random);
  return outside(FENCE, prompt, (part) =>
    part.replaceAll(LABELLED, (line, indent: string, label: string, _colon, value: string) => {
      if (!isChosen(label) || settings.keep?.some((phrase) => line.includes(phrase))) return line;
      return indent + relabel(label) + (settings.fields ? reformat(value) : value);
    }),
  );
}

interface Field {
  name: string;
  value: string;
}

/** The prompt's dataset cells and labelled lines, or those of them that `fields` names. */
function fieldsOf({ task, settings }: PerturbInput): Field[] {
  const cells = Object.entries(task.fields ?? {}).map(([name, value]) => ({ name, value }));
  const lines: Field[] = [];
  outside(FENCE, task.prompt, (part) => {
    for (const [, , name = "", , value = ""] of part.matchAll(LABELLED)) lines.push({ name, value: value.trim() });
    return part;
  });
  const values = new Set(cells.map(({ value }) => value.trim()));
  const all = [...cells, ...lines.filter(({ value }) => !values.has(value))];
  const known = [...cells, ...lines];
  const named = settings.fields?.map((name) => {
    const field = known.find((each) => isSame(each.name, name));
    if (field) return field;
    const advice = suggest(name, [...new Set(known.map((each) => each.name))]);
    throw new InputError(`perturb names the field "${name}", which task "${task.id}" lacks in its prompt. ${advice}`);
  });
  return (named ?? all).filter(({ value }) => value.trim() !== "");
}

function withCells({ task }: PerturbInput, change: (column: string, cell: string) => string): string {
  const { template, fields = {} } = task;
  return template === undefined ? task.prompt : fill(template, ({ column }) => change(column, fields[column] ?? ""));
}

function isSame(a: string, b: string): boolean {
  return wordsOf(a).join("") === wordsOf(b).join("");
}

const LABEL_STYLES = [
  (label: string): string => `${label.toUpperCase()} = `,
  (label: string): string => `${wordsOf(label).join("_")}=`,
  (label: string): string => `${label}\t`,
  (label: string): string => `**${label}** - `,
];

/** Only into forms with one meaning: 03/04/2025 would make the task a guess. */
function respell(text: string, random: Random): string {
  return text
    .replaceAll(/(?<![\w/-])\d{4}-\d\d-\d\d(?![\w/-]|\.\w)/g, (iso) => {
      const date = new Date(iso);
      if (!date.toJSON()?.startsWith(iso)) return iso;
      const [, day, month, year] = date.toUTCString().split(" ");
      return pick(
        [`${Number(day)} ${month} ${year}`, `${month} ${Number(day)}, ${year}`, iso.replaceAll("-", "/")],
        random,
      );
    })
    .replaceAll(/(?<![\w.,])\d{4,15}(?=\.\d\d(?!\w|\.\d))/g, (whole) => whole.replaceAll(/\B(?=(\d{3})+$)/g, ","))
    .replaceAll(/\$(\d[\d,]{0,20}\.\d\d)\b/g, pick(["USD $1", "$1 USD"], random))
    .replaceAll(/\+\d{1,3}(?:[ -]\(?\d{2,4}\)?){2,5}\b|\(?\b\d{3}\)?[ -]\d{3}-\d{4}\b/g, (phone) =>
      phone
        .split(/[ ()-]+/)
        .filter(Boolean)
        .join(pick(["", "."], random)),
    );
}
