import type { Scorecard } from "../../scorecard/model.ts";
import { embedded, mount } from "./page.ts";

mount(
  <main>
    <h1>{embedded<Scorecard>("card").headline}</h1>
  </main>,
);
