/** Counts without making a copy or a list, so it is safe on a file that has not met its limits yet. */
export function countOf(text: string, character: string): number {
  const code = character.charCodeAt(0);
  let count = 0;
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) === code) count++;
  return count;
}
