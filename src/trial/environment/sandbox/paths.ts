/** Where programs in the sandbox find things. They are the same in set-up and in every trial, on every machine. */
export const INSIDE = {
  root: "/sandbox",
  workspace: "/sandbox/workspace",
  source: "/sandbox/source",
  home: "/sandbox/home",
  exchange: "/sandbox/exchange",
  tools: "/sandbox/tools",
  agent: "/sandbox/agent",
  tmp: "/tmp",
} as const;

/** Programs are this user whoever runs benchgate. Databases and some agent CLIs refuse to run as root. */
export const USER = { name: "agent", id: 1000 } as const;
