import type { Run } from "../output/model.ts";
import type { Scorecard } from "../scorecard/model.ts";
import { renderTerminal } from "../scorecard/terminal.ts";
import { renderPage } from "./page.ts";

export function renderReport(_run: Run, card: Scorecard): string {
  const fallback = renderTerminal(card, { color: false, width: 120 });
  return renderPage({ title: card.headline, bundle: "report", data: { card }, fallback });
}
