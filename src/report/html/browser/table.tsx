import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Props {
  /** A column that is not shown may stay in the list as false or undefined. */
  columns: ({ title: ComponentChildren; class?: string; style?: string } | false | undefined)[];
  class?: string;
  label?: string;
  /** The rows. */
  children: ComponentChildren;
}

/** A table that scrolls sideways where it is too wide, by keyboard too. */
export function Table({ columns, class: name, label, children }: Props): JSX.Element {
  const head = columns.map(
    (column) =>
      column && (
        <th class={column.class} style={column.style}>
          {column.title}
        </th>
      ),
  );
  const frame = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const element = frame.current!;
    const observer = new ResizeObserver(() => setOverflows(element.scrollWidth > element.clientWidth + 1));
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      {overflows && <p class="scroll-hint small muted screen-only">Scroll sideways for more columns →</p>}
      <div
        ref={frame}
        class={overflows ? "scroll overflows" : "scroll"}
        tabIndex={0}
        role={label ? "group" : undefined}
        aria-label={label}
      >
        <table class={name}>
          <thead>
            <tr>{head}</tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </div>
    </>
  );
}
