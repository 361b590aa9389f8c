import { expect, test } from "vitest";
import { parseTags } from "../../src/lib/text/tags.ts";

test.for<[string, string[]]>([
  ["", []],
  ["[]", []],
  ["a, b; c|d\ne", ["a", "b", "c", "d", "e"]],
  [" ['a', 'b c']", ["a", "b c"]],
  [`["it's", "a|b"]`, ["it's", "a|b"]],
])("the cell %j holds the tags %j", ([cell, tags]) => {
  expect(parseTags(cell)).toEqual(tags);
});
