import { dot, line, plot, ruleX, text } from "@observablehq/plot";
import type { JSX } from "preact";
import { oneLine } from "../../../lib/text/escape.ts";
import { chance, percent } from "../../../lib/text/format.ts";
import { labelOf } from "../../scorecard/arms.ts";
import { Chart } from "./chart.tsx";
import { arms, card, colorOf } from "./report-data.ts";

const HEIGHT = 260;
const RATE_AXIS = { tickFormat: (share: number) => percent(share), ticks: 5, grid: true, label: null, tickSize: 0 };
const FRAME = { height: HEIGHT, marginTop: 24, marginBottom: 40, marginLeft: 44, color: { type: "identity" } } as const;

interface CostProps {
  figure: "costUsd" | "tokens";
  title: string;
  format: (value: number) => string;
}

/** Up and to the left is better. */
export function CostChart({ figure, title, format }: CostProps): JSX.Element {
  const points = arms.flatMap(({ name, figures }) => {
    const [rate, cost] = [figures.passRate, figures[figure]];
    return rate && cost ? { name: oneLine(name, 28), color: colorOf(name), cost: cost.value, ...rate } : [];
  });
  const top = Math.max(...points.map(({ cost }) => cost)) * 1.25 || 1;
  const floor = Math.floor(Math.min(...points.map(({ low }) => low ?? 0)) * 10) / 10;

  const draw = (width: number): Element => {
    const labels = labelled(
      points.map((point) => ({
        ...point,
        x: (point.cost / top) * (width - 64),
        y: ((1 - point.value) / (1 - floor)) * (HEIGHT - 64),
      })),
      width - 64,
    );
    return plot({
      ...FRAME,
      width,
      x: { domain: [0, top], tickFormat: format, ticks: 4, label: title, labelAnchor: "center", labelArrow: false },
      y: { ...RATE_AXIS, domain: [floor, 1] },
      marks: [
        ruleX(points, { x: "cost", y1: "low", y2: "high", stroke: "color", strokeOpacity: 0.35, strokeWidth: 3 }),
        dot(points, { x: "cost", y: "value", fill: "color", r: 6, title: "name" }),
        ...labels.map(({ point, dx, dy }) =>
          text([point], {
            x: "cost",
            y: "value",
            text: "name",
            dx,
            dy,
            textAnchor: dx > 0 ? "start" : "end",
            fill: "color",
            stroke: "var(--card)",
            fontWeight: 600,
          }),
        ),
      ],
    });
  };
  return <Chart label={`Pass rate against ${title}. The table above has the same figures.`} draw={draw} />;
}

export function PassKChart(): JSX.Element {
  const points = arms.flatMap(({ name, figures }) =>
    figures.passK.map((point) => ({ ...point, name: labelOf(card, name), color: colorOf(name) })),
  );
  const alone = arms.length === 1 ? points : [];
  const draw = (width: number): Element =>
    plot({
      ...FRAME,
      width,
      x: { type: "point", tickFormat: (k: number) => `pass^${k}`, label: null },
      y: { ...RATE_AXIS, domain: [0, 1] },
      marks: [
        ruleX(alone, { x: "k", y1: "low", y2: "high", stroke: "color", strokeOpacity: 0.35, strokeWidth: 3 }),
        line(points, { x: "k", y: "value", z: "name", stroke: "color", strokeWidth: 2 }),
        dot(points, { x: "k", y: "value", fill: "color", r: 4, title: "name" }),
        text(alone, { x: "k", y: "value", text: ({ value }: { value: number }) => chance(value), dx: 22, dy: -12 }),
      ],
    });
  return <Chart label="The chance that all of k trials pass. The table beside it has the same figures." draw={draw} />;
}

interface Placed {
  name: string;
  x: number;
  y: number;
}

/** Gives each point the first place around it where its name covers no other. One with no such place goes unnamed. */
function labelled<Point extends Placed>(points: Point[], width: number): { point: Point; dx: number; dy: number }[] {
  const places = [0, -17, 17].flatMap((dy) => [10, -10].map((dx) => ({ dx, dy })));
  const taken = points.map(({ x, y }) => ({ left: x - 6, right: x + 6, y }));
  return points.flatMap((point) => {
    const length = point.name.length * 7;
    for (const { dx, dy } of places) {
      const left = point.x + (dx > 0 ? dx : dx - length);
      const box = { left, right: left + length, y: point.y + dy };
      const covers = taken.some(
        (other) => other.left < box.right && box.left < other.right && Math.abs(other.y - box.y) < 16,
      );
      if (covers || box.left < 0 || box.right > width + 20) continue;
      taken.push(box);
      return [{ point, dx, dy }];
    }
    return [];
  });
}
