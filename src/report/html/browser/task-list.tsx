import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Counts } from "../../../decide/model.ts";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { fraction, plural } from "../../../lib/text/format.ts";
import { cellIn, hasColumn, labelOf } from "../../scorecard/arms.ts";
import type { TaskRow } from "../../scorecard/model.ts";
import { bySkill, hasSkillGroups } from "../../scorecard/wording/skills.ts";
import { definitionsOf } from "../../scorecard/wording/terms.ts";
import { ArmName, Section, StatusPill, TaskLink } from "./components.tsx";
import { FACETS, matchingTasks } from "./filters.ts";
import { focusFilter } from "./keyboard.ts";
import { usePages } from "./pages.tsx";
import { type RangeMark, RANGE_COLUMN, Range, estimateOf } from "./range.tsx";
import { arms, card, colorOf, tasksInOrder } from "./report-data.ts";
import { CurrentRoute, go } from "./route.ts";
import { Table } from "./table.tsx";

const PAGE = 40;

const charted = arms.filter((arm) => hasColumn(card, arm));
const isGrid = charted.length > 2;
const isGrouped = hasSkillGroups(card);

export function TaskList(): JSX.Element | null {
  const { filters = {} } = useContext(CurrentRoute);
  const choose = (key: string, value: string): void => go({ filters: { ...filters, [key]: value } }, "replaceState");
  const clear = (): void => {
    go({ filters: {} }, "replaceState");
    focusFilter();
  };
  const matching = matchingTasks(filters);
  const [shown, more] = usePages(matching, PAGE);
  if (charted.length === 0) return null;

  const style = isGrid ? `width: ${70 / charted.length}%` : undefined;
  const counts = charted.map(({ name }) => ({ title: <ArmName name={name} />, class: "count", style }));
  const columns = [{ title: "task" }, ...counts, !isGrid && RANGE_COLUMN];
  const statuses = definitionsOf(known(shown.map(statusOf)));
  const note = isGrid
    ? "Passes out of trials. Open a task to see its trials."
    : `Each dot is a pass rate, and its line the 95% interval.${charted.some(({ from }) => from !== "run") ? " A hollow dot is from stored trials." : ""} Open a task to see its trials.`;
  return (
    <Section title={isGrid ? "Tasks by treatment" : "Tasks"} note={note}>
      <div class="row screen-only" role="search">
        <input
          type="search"
          aria-label="Filter tasks by name"
          placeholder="Filter tasks  /"
          value={filters["name"] ?? ""}
          onInput={(event) => choose("name", event.currentTarget.value)}
        />
        {Object.keys(FACETS).map((facet) => (
          <Facet name={facet} chosen={filters[facet] ?? ""} onChoose={(value) => choose(facet, value)} />
        ))}
        {Object.keys(filters).length > 0 && <button onClick={clear}>Clear filters</button>}
        <span class="small muted" role="status">
          {plural(matching.length, "task")}
        </span>
      </div>
      {matching.length < tasksInOrder.length && (
        <p class="small muted">The filters hide {plural(tasksInOrder.length - matching.length, "task")}.</p>
      )}
      <Table class={isGrid ? "tasks grid" : "tasks"} columns={columns}>
        {bySkill(shown).flatMap(({ skill, tasks }) => [
          isGrouped && (
            <tr key={`skill ${skill}`} class="group">
              <th scope="rowgroup" colSpan={columns.filter(Boolean).length}>
                <span>{skill === undefined ? "No skill" : `Skill ${oneLine(skill, 120)}`}</span>
              </th>
            </tr>
          ),
          ...tasks.map((task) => <Row key={`task ${task.id}`} task={task} />),
        ])}
      </Table>
      {more}
      {statuses && <p class="small muted">{statuses}</p>}
    </Section>
  );
}

function Facet({
  name,
  chosen,
  onChoose,
}: {
  name: string;
  chosen: string;
  onChoose: (value: string) => void;
}): JSX.Element | null {
  const values = [...new Set(tasksInOrder.flatMap((task) => known(FACETS[name]?.(task) ?? [])))];
  if (values.length < 2) return null;
  return (
    <select value={chosen} aria-label={`Filter by ${name}`} onChange={(event) => onChoose(event.currentTarget.value)}>
      <option value="">Any {name}</option>
      {values.map((value) => (
        <option value={value}>{oneLine(value, 40)}</option>
      ))}
    </select>
  );
}

function Row({ task }: { task: TaskRow }): JSX.Element {
  const marks = marksOf(task);
  return (
    <tr class={task.status === "regressed" ? "regressed" : undefined}>
      <th scope="row">
        <TaskLink id={task.id} /> {task.status && task.status !== "ok" && <StatusPill status={task.status} />}
        {task.replayed && <span class="pill neutral">replayed</span>}
      </th>
      {marks.map(({ counts, stored, rate, errors }) => (
        <td class={isGrid && rate ? "count heat" : "count"} style={rate ? { "--rate": rate.value } : undefined}>
          {fraction(counts)}
          {stored && <span class="muted small"> stored</span>}
          {errors > 0 && <span class="pill warn errors">{plural(errors, "error")}</span>}
        </td>
      ))}
      {!isGrid && (
        <td class="plot">
          <Range marks={marks} />
        </td>
      )}
    </tr>
  );
}

function statusOf({ replayed, status }: TaskRow): string | null {
  return replayed ? "replayed" : status;
}

/** This run's trials, or where an arm had none, the stored ones. */
function marksOf(task: TaskRow): (RangeMark & { counts: Counts | null; errors: number })[] {
  return charted.map(({ name }) => {
    const cell = cellIn(card, task, name);
    const counts = cell?.trials ? cell : (cell?.sample ?? null);
    const stored = !cell?.trials && counts !== null;
    return {
      label: labelOf(card, name),
      color: colorOf(name),
      counts,
      rate: estimateOf(counts),
      stored,
      errors: cell?.errors ?? 0,
    };
  });
}
