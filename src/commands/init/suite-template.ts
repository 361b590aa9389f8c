import { Document, isCollection, isScalar, visit } from "yaml";
import type { AgentSpec } from "../../agents/schema.ts";
import { secretsIn } from "./mcp-servers.ts";
import type { RepositoryScan } from "./scan-repository.ts";
import type { StarterTask } from "./starter-tasks.ts";

export const SCHEMA_FILE = "suite.schema.json";

export interface Draft {
  name: string;
  agent: AgentSpec;
  /** The agent's own keys. */
  keys: string[];
  found: RepositoryScan;
  tasks: StarterTask[];
}

/** The suite file, with comments that say what to change next. */
export function suiteText({ name, agent, keys, found, tasks }: Draft): string {
  const treated = treatedName(found);
  const document = new Document({
    name,
    treatments: {
      plain: withoutEmpty({ agent: withoutEmpty(agent), secrets: keys }),
      [treated]: treatedOf(found, agent, keys),
    },
    tasks: tasks.map(withoutEmpty),
    gate: { treatment: treated, control: "plain", budget: { trials: 500 } },
  });
  document.commentBefore = ` yaml-language-server: $schema=${SCHEMA_FILE}`;
  const comments: Record<string, string> = { ...COMMENTS, [treated]: COMMENTS.treated };
  visit(document, {
    Pair(_, { key }, path) {
      if (!isScalar(key)) return;
      const depth = path.filter(isCollection).length;
      const comment = comments[String(key.value)];
      if (comment && depth <= 3 && Object.hasOwn(comments, String(key.value))) key.commentBefore = comment;
      key.spaceBefore = depth === 1 && key.value !== "name";
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 118, flowCollectionPadding: false });
}

function treatedName({ skills, servers, instructions, package: pack }: RepositoryScan): string {
  const offers = {
    "with-skill": skills.length > 0,
    "with-mcp": servers.length > 0,
    "with-instructions": instructions !== undefined,
    "with-package": Boolean(pack?.commands.length),
  };
  const [only, ...others] = Object.entries(offers).filter(([, offered]) => offered);
  return only && others.length === 0 ? only[0] : "treated";
}

const COMMENTS = {
  plain: " The agent alone. The scorecard shows the lift over it.",
  treated: " The agent with what this repository offers. Paths here start at the repository's root.",
  paths: " A pull request that changes none of these runs no trial.",
  tasks: [
    " Starter tasks: they show that the agent finds and follows what is above.",
    " Replace them with 5 to 20 things that your users really ask, and check the result of each, such as:",
    " ",
    "   - id: add-pagination",
    "     prompt: Add cursor pagination to GET /orders.",
    "     files: fixtures/orders   # a folder beside this file, which the agent starts from",
    "     rubric:",
    "       - run: npm test",
  ].join("\n"),
  budget: " A ceiling for each run. It takes costUsd and time too.",
};

function treatedOf(found: RepositoryScan, agent: AgentSpec, keys: string[]): object {
  const { skills, servers, instructions, package: pack } = found;
  const installs = Boolean(pack?.commands.length);
  const runsSource = installs || servers.some(({ local }) => local);
  const folders = skills.map(({ path }) => path);
  const named = [...folders, ...(instructions ? [instructions.path] : [])];
  const secrets = secretsIn(servers);
  return withoutEmpty({
    extends: "plain",
    secrets: secrets.length > 0 ? [...new Set([...keys, ...secrets])] : [],
    build: runsSource ? pack?.build : undefined,
    setup: installs ? 'npm install --no-audit --no-fund --prefix . --install-links "$BENCHGATE_SOURCE"' : undefined,
    instructions: instructions?.path,
    skills: folders,
    mcp: Object.fromEntries(servers.map(({ name, spec }) => [name, withoutEmpty(spec)])),
    // Where the source's code runs, any file of it may matter.
    paths: runsSource || "command" in agent || named.includes(".") ? [] : named,
  });
}

function withoutEmpty(settings: object): object {
  const isEmpty = (value: unknown): boolean =>
    value == null || (typeof value === "object" && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => !isEmpty(value)));
}
