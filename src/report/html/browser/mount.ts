import { type ComponentChild, render } from "preact";
import "./base.css";
import { splitTablesInPrint } from "./print.ts";

/** A value that `renderPage` embedded under this key. */
export function embedded<Value>(key: string): Value {
  return JSON.parse(document.getElementById(`data-${key}`)?.textContent ?? "null") as Value;
}

export function mount(page: ComponentChild): void {
  render(page, document.getElementById("app") ?? document.body);
  splitTablesInPrint();
}
