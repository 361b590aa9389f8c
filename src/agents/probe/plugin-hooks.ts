import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { findInside } from "../../lib/process/confined.ts";

const hookSchema = z
  .looseObject({ type: z.string(), command: z.string().optional() })
  .refine(({ type, command }) => type !== "command" || Boolean(command), "a command hook needs a `command`");
const eventsSchema = z.record(
  z.string(),
  z.array(z.object({ matcher: z.string().optional(), hooks: z.array(hookSchema) })),
);
// A file that only loads modules has no `hooks`.
export const hooksSchema = z
  .object({ hooks: eventsSchema.optional(), modules: z.unknown().optional() })
  .refine(({ hooks, modules }) => (hooks ?? modules) !== undefined, "expected the events under `hooks`");

type Events = z.output<typeof eventsSchema>;

/** Releases add events, so a name is refused only where it is nearly one of these. */
const EVENTS =
  `PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied UserPromptSubmit Notification
  SessionStart SessionEnd Setup Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact`.split(/\s+/);

/** A command that starts with one of the plugin's own files, alone or after its interpreter. */
const RUNS_SCRIPT =
  /^\s*(?<interpreter>(?:(?:ba|z)?sh|node|python[\d.]*|bun|ruby) +)?"?\$\{?CLAUDE_PLUGIN_ROOT\}?"?\/(?<script>[\w@./-]+)"?(?: [^|]*)?$/;

export function misspeltEvents(events: Events): string[] {
  return Object.keys(events).flatMap((name) => {
    const meant = EVENTS.find((each) => distance(each.toLowerCase(), name.toLowerCase()) <= 2);
    if (EVENTS.includes(name) || meant === undefined || meant in events) return [];
    return `its hooks name the unknown event "${name}". Did you mean "${meant}"?`;
  });
}

/** Claude Code goes on without a hook whose script cannot start. */
export function unrunnableScripts(events: Events, source: string, plugin: string): string[] {
  return Object.entries(events).flatMap(([event, groups]) =>
    groups
      .flatMap(({ hooks }) => hooks)
      .flatMap(({ command = "" }) => {
        const { interpreter, script } = RUNS_SCRIPT.exec(command)?.groups ?? {};
        // An interpreter may add the extension itself.
        if (script === undefined || (interpreter && posix.extname(script) === "")) return [];
        const path = posix.join(plugin, script);
        const found = findInside(source, path);
        const hook = `its ${event} hook runs \`${path}\``;
        if ("problem" in found) return `${hook}, which ${found.problem}.`;
        return interpreter || found.stats.mode & 0o100
          ? []
          : `${hook}, which is not executable. Run \`chmod +x\` on it.`;
      }),
  );
}
