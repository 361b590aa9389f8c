import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import { relative } from "node:path";
import { mapValues } from "../lib/collections.ts";
import { InputError, codeOf, messageOf } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { MEGABYTE, decodeText } from "../lib/input/text.ts";
import { readInside } from "../lib/process/confined.ts";
import type { Environment } from "../lib/process/environment.ts";
import { excerpt } from "../lib/text/cut.ts";
import {
  LARGEST_REPORT,
  type AgentReport,
  parseReport,
  problemsOf,
  trajectoryOf,
  unreadableReport,
} from "./agent-report.ts";
import { type Agent, type AgentJob, type AgentOptions, type AgentRun, type Conversation, messagesOf } from "./agent.ts";
import { expand, expandValues } from "./expand-variables.ts";
import { timeoutMessage } from "./failure-messages.ts";
import { loopbackOf, requestTo } from "./http-request.ts";
import {
  type BodyValues,
  fillBody,
  identifiesConversation,
  reshapeReply,
  stepsPathProblem,
  whatIsAt,
} from "./http-shape.ts";
import { customAgent } from "./probe/index.ts";
import { LARGEST_SKILL } from "./probe/skill.ts";
import type { HttpSpec } from "./schema.ts";

interface Service {
  url: URL;
  headers: Record<string, string>;
  instructions: string | undefined;
  bodyOf: ((values: BodyValues) => unknown) | undefined;
  reply: HttpSpec["reply"];
}

/** In an address, the braces are percent-encoded. */
const SESSION = /(?:\{\{|%7B%7B)session(?:\}\}|%7D%7D)/g;

/** The ids that services gave to conversations. */
const sessions = new WeakMap<Conversation, string | number>();

type Outcome = Omit<AgentRun, "trajectory"> & { report?: AgentReport };

/** Statuses that mean a mistake in the suite, which no retry can fix. */
const STATUS_ADVICE: Record<number, string> = {
  401: "Check agent.headers and the secret.",
  402: "Add credit.",
  403: "Check agent.headers and the secret.",
  404: "Check agent.url.",
  405: "Check agent.url: it must accept POST.",
};

const NO_CONVERSATION =
  "A task has several turns, but the service cannot tell that they are one conversation. Add {{session}} or {{messages}} to `agent.body`.";

/** A team's own service as an agent: it is posted the task, and replies with a report that has an answer. */
export function httpAgent(options: AgentOptions<HttpSpec>): Agent {
  const service = serviceOf(options);
  const agent = customAgent("http", options, async (environment, job) => {
    const { report = {}, ...outcome } = await exchange(service, job, environment);
    if (job.conversation.earlier.length > 0 && !identifiesConversation(options.spec))
      outcome.warning ??= NO_CONVERSATION;
    return { ...outcome, trajectory: await trajectoryOf(report, { ...options, name: "http", prompt: job.prompt }) };
  });
  const { url, headers, instructions, bodyOf } = service;
  const blank = { prompt: "", messages: [], session: "", task: "", trial: 0, seed: 0, instructions };
  const request = [url.href, headers, instructions, ...(bodyOf ? [bodyOf(blank)] : [])];
  return {
    ...agent,
    service: { port: loopbackOf(url)?.port, request: fingerprintOf(request) },
  };
}

function serviceOf(options: AgentOptions<HttpSpec>): Service {
  const { spec, source, instructions } = options;
  const url = expand(spec.url, options, "agent.url");
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new InputError(`agent.url, ${spec.url}, is not an http:// or https:// address.`);
  }
  const file = instructions ? readInside(source, relative(source, instructions), LARGEST_SKILL) : undefined;
  return {
    url: new URL(url),
    headers: expandValues(spec.headers, options, "agent.headers"),
    instructions: file && "bytes" in file ? decodeText(file.bytes) : undefined,
    bodyOf: spec.body && ((values) => fillBody(spec.body, values, (text) => expand(text, options, "agent.body"))),
    reply: spec.reply,
  };
}

async function exchange(service: Service, job: AgentJob, environment: Environment): Promise<Outcome> {
  const timeout = AbortSignal.timeout(job.timeoutMs);
  let sent = false;
  let reply: Reply;
  try {
    reply = await replyTo(post(service, job, environment, timeout).on("finish", () => (sent = true)));
  } catch (error) {
    if (/^ERR_INVALID_(CHAR|HTTP_TOKEN)$/.test(codeOf(error) ?? "")) {
      throw new InputError(`agent.headers cannot be sent: ${messageOf(error)}. A secret may end in a line break.`);
    }
    if (timeout.aborted && sent) return { ending: "fail", cause: timeoutMessage(job.timeoutMs) };
    return { ending: "error", cause: `the service could not be reached: ${messageOf(error) || codeOf(error)}` };
  }
  const { status, body } = reply;
  if (!body)
    return { ending: "fail", cause: `the service's reply is over the limit of ${LARGEST_REPORT / MEGABYTE} MB` };
  if (status < 300) return outcomeOf(body, service, job.conversation);
  const said = excerpt(decodeText(body).trim(), 400);
  const cause = `the service replied with status ${status}${said && `: ${said}`}`;
  const advice =
    status < 400 ? "Redirects are not followed. Put the final address in agent.url." : STATUS_ADVICE[status];
  if (advice) throw new InputError(`${cause}\n${advice}`);
  const isTemporary = status >= 500 || status === 408 || status === 429;
  return { ending: isTemporary ? "error" : "fail", cause, throttled: status === 429 || status === 503 };
}

function outcomeOf(body: Buffer, { reply }: Service, conversation: Conversation): Outcome {
  let json: unknown;
  const report = parseReport(body, (parsed) => {
    json = parsed;
    if (!reply) return json;
    const { session, ...fields } = reshapeReply(json, reply);
    if (reply.session && (typeof session === "string" || typeof session === "number"))
      sessions.set(conversation, session);
    return fields;
  });
  const lacks = (path: string, detail: string): Outcome => ({
    ending: "fail",
    report,
    cause: `the service's reply has no "${path}". ${detail}`.trim(),
  });
  if (report.answer == null) {
    const path = reply?.answer ?? "answer";
    return lacks(path, formProblem(body) ?? report.problem ?? whatIsAt(json, path));
  }
  if (reply?.session && conversation.hasTurns && !sessions.has(conversation))
    return lacks(reply.session, whatIsAt(json, reply.session));
  if (report.stepsUnreadable) report.problem += " `reply.step` says where a step has its tool and input.";
  const problem = !report.stepsUnreadable && reply && stepsPathProblem(json, reply);
  if (problem) Object.assign(report, unreadableReport(problem), { steps: null });
  return { ending: "finished", report, ...problemsOf(report) };
}

function formProblem(body: Buffer): string | undefined {
  const text = decodeText(body).trimStart();
  if (/^(data|event|id):/.test(text)) return "It is a stream of events. Ask for a whole reply in `body`.";
  return /^[[{]/.test(text) ? undefined : `It is ${text ? "not JSON" : "empty"}.`;
}

interface Reply {
  status: number;
  /** Missing where it is too large. */
  body?: Buffer;
}

/** Not `fetch`, which gives up on a reply after five minutes, whatever the task's timeout. */
function post(
  { url, headers, instructions, bodyOf, reply }: Service,
  job: AgentJob,
  environment: Environment,
  timeout: AbortSignal,
): ClientRequest {
  const { task, prompt, index: trial, seed, conversation } = job;
  const session = reply?.session ? sessions.get(conversation) : conversation.id;
  const single = { task, prompt, trial, seed, instructions };
  const values = { ...single, messages: messagesOf(job), session };
  const body = bodyOf?.(values) ?? (conversation.hasTurns ? values : single);
  const withSession = (text: string): string => text.replaceAll(SESSION, () => String(session ?? ""));
  const address = url.href.replaceAll(SESSION, encodeURIComponent(session ?? ""));
  const request = requestTo(new URL(address), environment, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json",
      connection: "close",
      ...mapValues(headers, withSession),
    },
    signal: AbortSignal.any([environment.signal, timeout]),
  });
  return request.end(JSON.stringify(body));
}

async function replyTo(request: ClientRequest): Promise<Reply> {
  const [response] = (await once(request, "response")) as [IncomingMessage];
  // From here on the response reports the same errors.
  request.on("error", () => {});
  const status = response.statusCode ?? 0;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_REPORT) return { status };
    chunks.push(chunk);
  }
  return { status, body: Buffer.concat(chunks) };
}
