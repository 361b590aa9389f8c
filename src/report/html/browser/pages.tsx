import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { whole } from "../../../lib/text/format.ts";

const ROWS = "tbody > tr:not(.group), details.task";

/** The first part of a long list, and a button that shows more of it and moves the focus to the first new row. */
export function usePages<Item>(items: Item[], size: number): [Item[], JSX.Element | null] {
  const [count, setCount] = useState(size);
  const grown = useRef<{ section: Element | null; from: number }>(null);
  useLayoutEffect(() => {
    const row = grown.current?.section?.querySelectorAll<HTMLElement>(ROWS)[grown.current.from];
    const target = row?.querySelector<HTMLElement>("a, summary") ?? row;
    if (row && target === row) row.tabIndex = -1;
    target?.focus();
  }, [count]);
  const grow = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    grown.current = { section: currentTarget.closest("section"), from: count };
    setCount(count * 4);
  };
  const button = (
    <p class="row small muted">
      Showing {whole(count)} of {whole(items.length)}.
      <button class="screen-only" onClick={grow}>
        Show more
      </button>
    </p>
  );
  return [items.slice(0, count), items.length > count ? button : null];
}
