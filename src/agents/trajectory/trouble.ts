/** What a model provider's error means for a trial. */
export type Trouble =
  /** It may pass: the trial is an `error`, and is retried. */
  | { kind: "passing"; throttled: boolean }
  /** No retry can fix it, so the run stops. */
  | { kind: "lasting"; advice: string }
  /** The agent brought it about: a full context, a request against the provider's rules, a tool with a bad schema. */
  | { kind: "agent" };

const NO_CREDIT =
  /credit[_ ]balance|credits? (are|is) (depleted|exhausted)|no credits remaining|out of credits|insufficient[_ ](quota|credits?|balance|funds)|billing[_ ](error|hard limit|not active)|quota exceeded\. check your plan|payment required/i;
const SPEND_LIMIT =
  /reached your specified (workspace )?API usage limits|usage_limit_exceeded|spend(ing)?[_ ](limit|cap)/i;
const NO_QUOTA = /quota exceeded for metric.{0,200}limit: 0(?![\d.]*\d)|doesn't have a free quota tier/i;
const DISABLED =
  /(organi[sz]ation|account|workspace|project|consumer)\b.{0,80}(has been|is|was) (disabled|deactivated|suspended)|disabled organi[sz]ation|account_deactivated|account is not active|access_terminated/i;
const BAD_KEY =
  /(invalid|incorrect|missing|expired)[ _](x-)?api[ _-]key|api[ _]key[ _](is )?(not valid|invalid|expired|missing)|authentication[_ ](error|failed)|not logged in/i;
const NO_MODEL =
  /model[_ ]?not[_ ]?found|unknown model|invalid model|model\b.{0,100}(does not exist|may not exist|is not found|is not supported)/i;
const OWN_DOING =
  /prompt is too long|context[_ ](length|window)|maximum (context|number of tokens)|input token count|request[_ ]too[_ ]large/i;
const REFUSED =
  /content[_ ](filter|policy)|usage polic(y|ies)|invalid[_ ]prompt|(cyber|bio|misalignment)[_ ]policy|flagged for possible/i;
const BAD_TOOL = /input_schema|invalid schema for function|function_declarations\[/i;
const THROTTLED =
  /rate.?limit|too many requests|overloaded|resource.?exhausted|high demand|at capacity|capacity[_ ](is )?unavailable|slow_down/i;

/** Goes by the words before the status: providers send an empty balance as 400, 402 or 429, and a bad key as 400. */
export function troubleOf(status: number | undefined, message: string): Trouble {
  const lasting = (advice: string): Trouble => ({ kind: "lasting", advice });
  if (status !== undefined && status >= 500) return { kind: "passing", throttled: status === 503 || status === 529 };
  if (status === 402 || NO_CREDIT.test(message)) return lasting("The account's balance is empty. Add credit.");
  if (SPEND_LIMIT.test(message)) return lasting("The account's spend limit is reached. Raise it.");
  if (NO_QUOTA.test(message))
    return lasting("The key's plan has no quota for this model. Turn on billing, or change the model.");
  if (DISABLED.test(message))
    return lasting("The key's account is disabled. Use another account's key, or ask the provider.");
  if (status === 429) return { kind: "passing", throttled: true };
  if (status === 413 || [OWN_DOING, REFUSED, BAD_TOOL].some((each) => each.test(message))) return { kind: "agent" };
  if (status === 401 || BAD_KEY.test(message)) return lasting("The key was not accepted. Check the secret.");
  if (status === 404 || NO_MODEL.test(message)) return lasting("The model is unknown. Check model and baseUrl.");
  if (status === 403) return lasting("The key may not use this model. Check its permissions.");
  return { kind: "passing", throttled: THROTTLED.test(message) };
}
