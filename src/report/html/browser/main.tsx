import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Conditions, SkillsAndTools } from "./about.tsx";
import "./report.css";
import { AllFigures, Reliability, Skills, Slices } from "./figures.tsx";
import { WhereToImprove } from "./improve.tsx";
import { onKey } from "./keyboard.ts";
import { mount } from "./mount.ts";
import { arms } from "./report-data.ts";
import { type Route, useRoute } from "./route.ts";
import { TaskList } from "./task-list.tsx";
import { TaskView } from "./task-view.tsx";
import { Treatments } from "./treatments.tsx";
import { Verdict } from "./verdict.tsx";

mount(<App />);

function App(): JSX.Element {
  const route = useRoute();
  const isHome = route.task === undefined;
  // Once drawn, the overview stays while a task is open, so that its filters do too.
  const overview = useRef<JSX.Element | null>(null);
  if (isHome) overview.current ??= <Overview />;
  useScrollAndFocus(route);

  return (
    <main>
      <div class="view" hidden={!isHome}>
        {overview.current}
      </div>
      {route.task !== undefined && <TaskView key={route.task} id={route.task} route={route} />}
      <p class="small muted screen-only keys">
        <kbd>/</kbd> filter · <kbd>j</kbd> <kbd>k</kbd> next and previous task · <kbd>Esc</kbd> back
      </p>
    </main>
  );
}

function Overview(): JSX.Element {
  return (
    <>
      <Verdict />
      <Treatments />
      {arms.length === 1 && <Reliability />}
      <Skills />
      <TaskList />
      <WhereToImprove />
      <AllFigures />
      {arms.length > 1 && <Reliability />}
      <div class={arms.length <= 2 ? "columns" : "view"}>
        <Slices />
        <SkillsAndTools />
      </div>
      <Conditions />
    </>
  );
}

/** Moves the keys, the focus and the scroll along with the route. */
function useScrollAndFocus(route: Route): void {
  const homeScroll = useRef(0);
  const first = useRef(route);
  useLayoutEffect(() => {
    const isHome = route.task === undefined;
    if (route !== first.current)
      document.querySelector<HTMLElement>(isHome ? ".view h1" : "main > header h1")?.focus({ preventScroll: true });
    scrollTo(0, isHome ? homeScroll.current : 0);
    if (route.step !== undefined) document.querySelector(".marked")?.scrollIntoView({ block: "center" });

    const listeners = new AbortController();
    addEventListener("keydown", (event) => onKey(event, route), listeners);
    if (isHome) addEventListener("scroll", () => (homeScroll.current = scrollY), listeners);
    return () => listeners.abort();
  }, [route]);
}
