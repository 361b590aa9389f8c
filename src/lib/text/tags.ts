/** The tags in a table's cell: `a, b`, `a; b`, `a|b`, or a list as JSON or Python writes it. */
export function parseTags(cell = ""): string[] {
  const tags = cell.trim().startsWith("[")
    ? cell.split(/[[\]",]/).map((item) => item.trim().replace(/^'(.*)'$/, "$1"))
    : cell.split(/[,;|\n]/);
  return tags.map((tag) => tag.trim()).filter(Boolean);
}
