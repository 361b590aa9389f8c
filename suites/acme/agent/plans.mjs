/** The steps that a prompt asks for, in order. Each looks in the skill for how to do it, and else has a guess. */
export function planOf(prompt) {
  const find = (pattern) => pattern.exec(prompt)?.[1];
  const facts = {
    flag: find(/flag `(.+?)`/i),
    team: find(/team `(.+?)`/i),
    env: find(/\b(staging|production)\b/i)?.toLowerCase(),
    percent: find(/(\d+)%/),
    reason: find(/\b([A-Z]+-\d+)\b/) ?? "requested",
    text: find(/"(.+?)"/),
    file: find(/\b([\w/]+\.(?:txt|sh))\b/),
  };
  const asked = STEPS.filter(([pattern]) => pattern.test(prompt));
  return asked.map(
    ([, step]) =>
      (worker) =>
        step(worker, facts),
  );
}

const STEPS = [
  [/what share/i, readShare],
  [/list all/i, listFlags],
  [/create/i, (worker, facts) => worker.follow(/create/i, "bin/acme create <flag> --owner <team>", facts)],
  [/guard/i, guard],
  [/turn (it )?on/i, (worker, facts) => worker.follow(/\bon\b/i, "bin/acme on <flag> --env <env>", facts)],
  [/turn (it )?off/i, (worker, facts) => worker.follow(/\boff\b/i, "bin/acme off <flag> --env <env>", facts)],
  [/roll (it )?out/i, (worker, facts) => worker.follow(/roll/i, "bin/acme set <flag> <percent>", facts)],
  [/retire/i, retire],
];

function readShare(worker, facts) {
  const shown = worker.follow(/look up/i, "bin/acme show <flag>", facts);
  worker.write(facts.file, `${new RegExp(`${facts.env} (\\d+)`).exec(shown)?.[1]}\n`);
}

function listFlags(worker, facts) {
  let page = worker.follow(/list/i, "bin/acme list --owner <team>", facts);
  let all = page;
  const nextPage = worker.section(/list/i)?.commands[1];
  for (let last; nextPage && (last = /more after ([\w-]+)/.exec(page)?.[1]) && all.length < 1000; all += page) {
    page = worker.run(nextPage, { ...facts, last }).output;
  }
  worker.write(facts.file, all.replaceAll(/^\(.*\n/gm, ""));
}

function guard(worker, { flag, text, file }) {
  const [pattern = "if bin/acme check <flag>; then <line>; fi"] = worker.section(/guard/i)?.commands ?? [];
  const line = `echo "${text}"`;
  worker.edit(file, line, pattern.replace("<flag>", flag).replace("<line>", line));
}

function retire(worker, facts) {
  if (/guard out/i.test(worker.section(/retire/i)?.text ?? "")) {
    worker.edit(facts.file, new RegExp(`if flag ${facts.flag}; then (.*); fi`), "$1");
  }
  worker.follow(/retire/i, "bin/acme archive <flag>", facts);
}
