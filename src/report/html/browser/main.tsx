import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { known } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { versionTable } from "../../scorecard/wording/tables.ts";
import { Conditions, SkillsAndTools } from "./about.tsx";
import { Blocks, Section } from "./components.tsx";
import "./report.css";
import { AllFigures, Reliability, Skills, Slices } from "./figures.tsx";
import { WhereToImprove } from "./improve.tsx";
import { TO_FILTER, focusFilter, onKey } from "./keyboard.ts";
import { mount } from "./mount.ts";
import { arms, card } from "./report-data.ts";
import { CurrentRoute, type Route, hrefOf, useRoute } from "./route.ts";
import { TaskList } from "./task-list.tsx";
import { TaskView, trialAt } from "./task-view.tsx";
import { Treatments } from "./treatments.tsx";
import { trialName } from "./trial-view.tsx";
import { Verdict } from "./verdict.tsx";

mount(<App />);

function App(): JSX.Element {
  const route = useRoute();
  const isHome = route.task === undefined;
  // Once drawn, the overview stays while a task is open, so that its choices do too.
  const overview = useRef<JSX.Element | null>(null);
  if (isHome) overview.current ??= <Overview />;
  useScrollAndFocus(route);

  return (
    <main>
      <div class="view" hidden={!isHome}>
        <CurrentRoute.Provider value={route}>{overview.current}</CurrentRoute.Provider>
      </div>
      {route.task !== undefined && <TaskView key={route.task} id={route.task} route={route} />}
      <p class="small muted screen-only keys">
        <kbd>/</kbd> filter · <kbd>j</kbd> <kbd>k</kbd> next and previous task · <kbd>Esc</kbd> back
      </p>
    </main>
  );
}

function Overview(): JSX.Element {
  // The search chose each trial by the ones before, so rates and intervals would mislead.
  if (card.bisection) {
    return (
      <>
        <Verdict />
        <Section
          title="Versions tried"
          note="Each is the base with part of the change. Open the task to see their trials."
        >
          <Blocks blocks={[versionTable(card)]} />
        </Section>
        <Conditions />
      </>
    );
  }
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

/** Updates the key handler, the title, the focus and the scroll position when the route changes. */
function useScrollAndFocus(route: Route): void {
  const homeScroll = useRef(0);
  const before = useRef<Route>(null);
  const isHome = route.task === undefined;
  const place = hrefOf({ ...route, filters: {} });
  useLayoutEffect(() => {
    document.title = titleOf(route);
    scrollTo(0, isHome ? homeScroll.current : 0);
    if (before.current) focusAfter(before.current, isHome);
    if (route.step !== undefined) document.querySelector(".marked")?.scrollIntoView({ block: "center" });
    before.current = route;
  }, [place]);

  useLayoutEffect(() => {
    const listeners = new AbortController();
    addEventListener("keydown", (event) => onKey(event, route), listeners);
    if (isHome) addEventListener("scroll", () => (homeScroll.current = scrollY), listeners);
    return () => listeners.abort();
  }, [route]);
}

/** Back on the overview, the focus is on the task that was left. */
function focusAfter({ task }: Route, isHome: boolean): void {
  if (isHome && history.state === TO_FILTER) return focusFilter();
  const links = isHome ? [...document.querySelectorAll<HTMLElement>(".view .tasks a.task")] : [];
  const link = links.find((each) => each.getAttribute("href") === hrefOf({ task }));
  (link ?? document.querySelector<HTMLElement>(isHome ? ".view h1" : "main > header h1"))?.focus({
    preventScroll: !link,
  });
}

function titleOf(route: Route): string {
  if (route.task === undefined) return oneLine(card.headline);
  const trial = trialAt(route);
  return oneLine(known([trial && trialName(trial), route.task, card.suite.name]).join(" · "));
}
