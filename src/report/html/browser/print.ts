/** Beside the first, which names the rows. */
const COLUMNS_PER_PART = 7;

/** Paper cannot scroll, so a wide table is printed in parts that each repeat its first column. */
export function splitTablesInPrint(): void {
  addEventListener("beforeprint", splitTables);
  matchMedia("print").addEventListener("change", ({ matches }) => matches && splitTables());
}

function splitTables(): void {
  for (const part of document.querySelectorAll(".print-only")) part.remove();
  for (const table of document.querySelectorAll<HTMLTableElement>(".scroll > table")) {
    const columns = (table.rows[0]?.cells.length ?? 0) - 1;
    if (columns <= COLUMNS_PER_PART) continue;
    const size = Math.ceil(columns / Math.ceil(columns / COLUMNS_PER_PART));
    for (let from = 1; from <= columns; from += size) table.parentElement?.append(partOf(table, from, from + size));
  }
}

function partOf(table: HTMLTableElement, from: number, to: number): HTMLTableElement {
  const part = table.cloneNode(true) as HTMLTableElement;
  part.classList.add("print-only");
  for (const row of part.rows) {
    for (const [column, cell] of Array.from(row.cells).entries()) {
      if (column > 0 && (column < from || column >= to)) cell.remove();
      cell.colSpan = Math.min(cell.colSpan, part.rows[0]!.cells.length);
      cell.style.width = column === 0 ? "22%" : "";
    }
  }
  return part;
}
