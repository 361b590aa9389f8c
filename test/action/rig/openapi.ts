// GitHub's own description of its API, which keeps the stand-in and the Action honest.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";

const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
const spec = JSON.parse(readFileSync(file, "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } });
const validators = new Map();

const operations = Object.entries<any>(spec.paths).flatMap(([path, methods]) =>
  Object.entries<any>(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
);

/** The operation among `ids` that a request is for, with the values in its path. */
export function operationFor(ids: string[], method: string, pathname: string) {
  for (const operation of operations.filter((each) => each.method === method && ids.includes(each.operationId))) {
    const match = new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(pathname);
    if (match) return { operation, params: { ...match.groups } };
  }
  return undefined;
}

export function requestProblems(operation, query: URLSearchParams, body: unknown): string[] {
  const known = (operation.parameters ?? []).map(follow);
  const wrongQuery = [...query].flatMap(([name, value]) => {
    const schema = known.find((each) => each.in === "query" && each.name === name)?.schema;
    return schema ? problems(schema, schema.type === "integer" ? Number(value) : value) : [`no parameter ${name}`];
  });
  const schema = operation.requestBody?.content["application/json"].schema;
  if (!schema) return wrongQuery;
  const unknown = Object.keys(body ?? {}).filter((key) => !(key in schema.properties));
  return [...wrongQuery, ...problems(schema, body), ...unknown.map((key) => `no field ${key}`)];
}

/** Fills in the required fields that the stand-in has no use for, and checks the whole. */
export function completeReply(operation, status: number, partial: unknown) {
  if (!operation.responses[status]) return { body: partial, problems: [`no reply ${status}`] };
  const schema = follow(operation.responses[status]).content?.["application/json"].schema;
  const body = schema && complete(schema, partial);
  return { body, problems: schema ? problems(schema, body) : [] };
}

function complete(reference, given) {
  const schema = follow(reference);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (schema.allOf) return schema.allOf.reduce((sofar, part) => complete(part, sofar), given);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) {
    const fits = (choice) => problems(choice, complete(choice, given)).length === 0;
    return complete(choices.find(fits) ?? choices[0], given);
  }
  if (schema.type === "array") return (given ?? []).map((item) => complete(schema.items, item));
  if (schema.type !== "object" && !schema.required)
    return given ?? schema.enum?.[0] ?? { string: "", boolean: false }[schema.type] ?? 0;
  const keys = new Set<string>([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  const valueOf = (key) =>
    schema.properties?.[key] ? complete(schema.properties[key], given?.[key]) : (given?.[key] ?? null);
  return Object.fromEntries([...keys].map((key) => [key, valueOf(key)]));
}

function problems(schema, value: unknown): string[] {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(forAjv(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

const added = new Set<string>();

/** Hands Ajv only the named schemas that are used, and turns OpenAPI's `nullable` into JSON Schema. */
function forAjv(node) {
  if (Array.isArray(node)) return node.map(forAjv);
  if (typeof node !== "object" || node === null) return node;
  if (typeof node.$ref === "string") {
    const name = `urn:github:${node.$ref.split("/").at(-1)}`;
    if (!added.has(name) && added.add(name)) ajv.addSchema(forAjv(follow(node)), name);
    return { $ref: name };
  }
  const { nullable, example: _example, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, forAjv(value)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function follow(node) {
  const path = node.$ref?.split("/").slice(1);
  return path ? path.reduce((parent, key) => parent[key], spec) : node;
}
