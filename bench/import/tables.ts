import { writeFileSync } from "node:fs";

const COLUMNS = [
  "system",
  "task",
  "trial",
  "passed",
  "input_tokens",
  "output_tokens",
  "cost_usd",
  "seconds",
  "steps",
  "tags",
];

/** Two systems, each with half of the rows, as CSV or JSON Lines by the file's name. */
export function writeTrialTable(path: string, { rows, tasks }: { rows: number; tasks: number }): void {
  const lines = Array.from({ length: rows }, (_, row) => {
    const [system, task, trial] = [row % 2, (row >> 1) % tasks, Math.floor(row / 2 / tasks)];
    const passed = (row * 2_654_435_761) % 97 > 9;
    const figures = [
      20_000 + (row % 9001),
      300 + (row % 701),
      (100 + (row % 899)) / 1e4,
      10 + (row % 499) / 10,
      row % 23,
    ];
    const cells = [`v${system + 1}`, `task-${task}`, trial, passed, ...figures, `area-${task % 8}`];
    return path.endsWith(".csv")
      ? cells.join(",")
      : JSON.stringify(Object.fromEntries(COLUMNS.map((name, at) => [name, cells[at]])));
  });
  writeFileSync(path, `${path.endsWith(".csv") ? `${COLUMNS.join(",")}\n` : ""}${lines.join("\n")}\n`);
}
