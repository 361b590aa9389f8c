const front = (fields: string) => `---\n${fields}\n---\nText.\n`;
const SOUND = front("name: NAME\ndescription: Pages");
const withLine = (line: string) => front(`name: NAME\ndescription: Pages\n${line}`);
const described = (value: string) => front(`name: NAME\ndescription: ${value}`);

/** A SKILL.md as people write it. NAME stands for the skill's name. */
export const SKILL_FORMS: Record<string, string | Buffer> = {
  sound: SOUND,
  "windows-line-ends": SOUND.replaceAll("\n", "\r\n"),
  "byte-order-mark": `\uFEFF${SOUND}`,
  "blank-first-line": `\n${SOUND}`,
  "comment-first": `<!-- Generated -->\n${SOUND}`,
  "spaces-after-fences": SOUND.replaceAll("---", "---  "),
  "no-front-matter": "# Acme\nPages through lists.\n",
  "empty-file": "",
  "empty-front-matter": "---\n---\nText.\n",
  unclosed: "---\nname: NAME\ndescription: Pages\n\nText.\n",
  "no-body": "---\nname: NAME\ndescription: Pages\n---",
  "no-name": front("description: Pages"),
  "no-description": front("name: NAME"),
  "empty-description": described(""),
  "empty-quoted-description": described('""'),
  "capital-keys": front("Name: NAME\nDescription: Pages"),
  "no-space-after-key": front("name:NAME\ndescription:Pages"),
  indented: front("  name: NAME\n  description: Pages"),
  "name-with-spaces": front("name: NAME Of Mine\ndescription: Pages"),
  "long-name": front(`name: NAME-${"x".repeat(70)}\ndescription: Pages`),
  "colon-in-description": described("Use when: paging"),
  "colon-at-end": described("Use when:"),
  "colon-in-second-line": described("Pages lists.\n  Use when: paging"),
  folded: described(">\n  Pages\n  lists"),
  "second-line-unindented": described("Pages\nthrough lists"),
  "starts-with-quote": described('"Paging" is what it does'),
  "unclosed-quote": described('"Pages'),
  "apostrophe-in-quotes": described("'It's for paging'"),
  "bad-escape": described('"Matches \\d+"'),
  "starts-with-backtick": described("`acme` pages"),
  "starts-with-at": described("@acme/sdk pages"),
  "starts-with-star": described("**Always** use it"),
  "starts-with-bracket": described("[Beta] Pages"),
  "list-description": described("[pages, lists]"),
  "number-description": described("42"),
  "long-description": described("Pages. ".repeat(200)),
  "two-bracket-hint": withLine("argument-hint: [table] [order]"),
  "angle-hint": withLine("argument-hint: <table> [order]"),
  "glob-value": withLine("globs: *.ts"),
  "template-value": withLine("version: {{ version }}"),
  "tools-with-colon": withLine("allowed-tools: Bash(git add:*), Read"),
  "tab-indent": withLine("metadata:\n\tauthor: acme"),
  "text-metadata": withLine("metadata: none"),
  "duplicate-description": withLine("description: Lists"),
  "duplicate-other-key": withLine("license: MIT\nlicense: MIT"),
  "duplicate-nested-key": withLine("metadata:\n  tag: a\n  tag: b"),
  "quoted-over-two-lines": described('"Pages\nlists"'),
  "list-over-lines": withLine("tags: [\na,\nb\n]"),
  "nested-colon": withLine("metadata:\n  note: Use when: paging"),
  "unknown-tag": withLine("example: !ls"),
  "latin-1": Buffer.from(described("Pages caf\u00E9s"), "latin1"),
  "utf-16": Buffer.from(`\uFEFF${SOUND}`, "utf16le"),
};

/** No name is part of another, so that a request shows which were offered. */
export const skillName = (form: string) => `form-${form}-end`;

export function skillFile(form: string) {
  const content = SKILL_FORMS[form]!;
  if (typeof content === "string") return content.replace("NAME", skillName(form));
  const encoding = content.includes(0) ? "utf16le" : "latin1";
  return Buffer.from(content.toString(encoding).replace("NAME", skillName(form)), encoding);
}
