import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

/** Its message is the agent's answer. */
export class GaveUp extends Error {}

/** The scripted agent's tools. Each use is a step in its report. */
export class Worker {
  steps = [];
  #sections = [];
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** The same seed gives the same numbers, so both trials of a pair have the same luck. */
  random() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  chance(probability) {
    return this.random() < probability;
  }

  /** Reads a skill as sections: a heading, its text, and the commands in its code blocks. */
  learn(path) {
    if (!existsSync(path)) return;
    this.steps.push({ tool: "read", input: { path }, skill: "acme" });
    const [, ...parts] = readFileSync(path, "utf8").split(/^## /m);
    this.#sections = parts.map((text) => ({
      heading: text.split("\n", 1)[0],
      text,
      commands: [...text.matchAll(/```\w*\r?\n([^]*?)```/g)].flatMap(([, code]) => code.trim().split(/\r?\n/)),
    }));
  }

  section(heading) {
    return this.#sections.find((section) => heading.test(section.heading));
  }

  /** Runs the skill's command for something, or a guess where it has none, and gives the output. */
  follow(heading, guess, facts) {
    const command = this.section(heading)?.commands[0] ?? guess;
    let result = this.run(command, facts);
    // It can act on an error that names what is missing, about half of the time.
    if (/missing --reason/.test(result.output) && this.chance(0.5)) {
      result = this.run(`${command} --reason <reason>`, facts);
    }
    if (result.ok) return result.output;
    if (/is frozen/.test(result.output) && /a person/.test(this.section(/frozen/i)?.text ?? "")) {
      throw new GaveUp(`${facts.flag} is frozen, so a person on its team must make this change.`);
    }
    if (/is frozen/.test(result.output)) {
      this.edit(`flags/${facts.flag}.conf`, "frozen=yes\n", "");
      return this.run(`${command} --reason <reason>`, facts).output;
    }
    this.run("bin/acme help", facts);
    throw new GaveUp(`I could not do it: ${result.output.trim()}`);
  }

  run(template, facts) {
    const command = template.replaceAll(/<(\w+)>/g, (_, name) => facts[name]?.replaceAll(/[^\w-]/g, "") ?? "''");
    const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: "utf8" });
    const [ok, output] = [status === 0, stdout + stderr];
    this.steps.push({ tool: "bash", input: command, ...(ok ? { output } : { error: output || `exit ${status}` }) });
    return { ok, output };
  }

  edit(path, before, after) {
    writeFileSync(path, readFileSync(path, "utf8").replace(before, after));
    this.steps.push({ tool: "edit", input: { path } });
  }

  write(path, content) {
    writeFileSync(path, content);
    this.steps.push({ tool: "write", input: { path, content } });
  }
}
