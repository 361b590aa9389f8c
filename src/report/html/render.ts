import type { Run } from "../../results/model.ts";
import type { Scorecard } from "../scorecard/model.ts";
import { renderTerminal } from "../scorecard/terminal.ts";
import { reportData } from "./data.ts";
import { renderPage } from "./page.ts";

/** `report.html`: the prebuilt page, joined with this run's data. */
export function renderReport(run: Run, card: Scorecard): Buffer {
  return renderPage({
    title: card.headline,
    bundle: "report",
    data: { ...reportData(run, card) },
    fallback: renderTerminal(card, { color: false, width: 120 }),
  });
}
