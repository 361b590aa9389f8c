import type { Move, Play } from "../../test/support/model/script.ts";
import type { AgentName } from "./project.ts";

const JOBS = { left: "Count the tests.", right: "List the sources." };

/** The tool that starts a subagent, and its further input, in the CLIs that use Anthropic's API. */
const ANTHROPIC_TOOLS = {
  "claude-code": ["Agent", { run_in_background: false }],
  opencode: ["task", { subagent_type: "general" }],
  copilot: ["task", { agent_type: "general-purpose", name: "helper", mode: "sync" }],
} as const;

/** What the subagents do. Gemini CLI's end by calling a tool. */
export function subagentPlays(use: AgentName): Play[] {
  const end = (result: string): Move =>
    use === "gemini" ? { tool: "complete_task", input: { result: { response: result } } } : { say: result };
  return [
    { when: [JOBS.left], moves: [{ bash: "node --test 2>&1 | tail -9" }, end("Two tests.")] },
    { when: [JOBS.right], moves: [{ bash: "ls -l" }, end("Listed.")] },
  ];
}

/** One reply that starts two subagents side by side. The script goes by the count of results, so it takes two places. */
export function startSubagents(use: AgentName): Move[] {
  const jobs = Object.entries(JOBS);
  if (use === "anthropic-sdk") return [];
  if (use === "gemini") {
    const parts = jobs.map(([, prompt]) => ({
      functionCall: { name: "invoke_agent", args: { agent_name: "generalist", prompt } },
    }));
    const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 };
    return twice([{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }]);
  }
  if (use === "codex") {
    const output = jobs.map(([name, message]) => {
      const call = { type: "function_call", call_id: `call_${name}`, name: "spawn_agent", namespace: "collaboration" };
      return { ...call, arguments: JSON.stringify({ task_name: name, message, fork_turns: "none" }) };
    });
    const response = { id: "spawn", output, usage: { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 } };
    const done = output.map((item) => ({ type: "response.output_item.done", item }));
    return [...twice([...done, { type: "response.completed", response }]), { bash: "sleep 6" }];
  }
  const [name, more] = ANTHROPIC_TOOLS[use];
  const message = { id: "spawn", type: "message", role: "assistant", model: "claude-sonnet-5-5", content: [] };
  return twice([
    { type: "message_start", message: { ...message, usage: { input_tokens: 1000, output_tokens: 1 } } },
    ...jobs.flatMap(([description, prompt], index) => [
      {
        type: "content_block_start",
        index,
        content_block: { type: "tool_use", id: `toolu_${description}`, name, input: {} },
      },
      {
        type: "content_block_delta",
        index,
        delta: { type: "input_json_delta", partial_json: JSON.stringify({ description, prompt, ...more }) },
      },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 50 } },
    { type: "message_stop" },
  ]);
}

function twice(events: object[]): Move[] {
  return [{ events }, { events }];
}
