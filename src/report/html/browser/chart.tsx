import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  /** Calls `Plot.plot`. It runs again when it or the width changes. */
  draw: (width: number) => Element;
}

const SERIES = 8;

/** The colour of the nth of `count` lines or arms, in light and dark alike. */
export function seriesColor(index: number, count = SERIES): string {
  if (count <= SERIES || index === 0) return `var(--series-${index})`;
  // Hues go evenly round the circle, and neighbours differ in lightness too.
  const hue = (250 + (360 * (index - 1)) / (count - 1)) % 360;
  return `oklch(var(--lightness-${index % 2}) 0.15 ${hue.toFixed(1)})`;
}

export function Chart({ label, draw }: Props): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);

  useLayoutEffect(() => {
    const measure = (): void => setWidth(frame.current?.clientWidth ?? 0);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  }, []);

  useLayoutEffect(() => {
    if (width === 0) return;
    const chart = draw(width);
    // Plot labels its groups, which ARIA does not allow on elements without a role.
    for (const group of chart.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
    frame.current?.replaceChildren(chart);
  }, [draw, width]);

  return <div class="chart" role="img" aria-label={label} ref={frame} />;
}
