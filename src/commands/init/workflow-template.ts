import { stringify } from "yaml";

export interface Workflow {
  name: string;
  /** From the repository's root. */
  suite: string;
  /** Where baselines are recorded. */
  branch: string;
  /** As `uses` takes it. */
  action: string;
  secrets: string[];
  minutes?: number;
}

export function workflowText({ name, suite, branch, action, secrets, minutes = 60 }: Workflow): string {
  const env = secrets.map((secret) => `          ${secret}: \${{ secrets.${secretNameOf(secret)} }}\n`);
  return `name: ${scalar(`benchgate ${name}`)}

on:
  pull_request:
    # The label benchgate-accept accepts a regression.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:
  push:
    branches:
      - ${scalar(branch)}

permissions:
  actions: read # the merge queue and the baseline reuse a pull request's recordings
  contents: write # baselines are kept on the branch benchgate-data
  pull-requests: write # the scorecard is a comment

concurrency:
  group: \${{ github.workflow }}-\${{ github.event.pull_request.number || github.ref }}
  # Only a new push cancels a run. After a label, the next run waits and goes on from its trials.
  cancel-in-progress: \${{ github.event.action == 'synchronize' }}

jobs:
  agents:
    name: ${scalar(`agents (${name})`)}
    runs-on: ubuntu-latest
    timeout-minutes: ${minutes}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ${scalar(action)}
        with:
          suite: ${scalar(suite)}
${env.length > 0 ? `        env:\n${env.join("")}` : ""}`;
}

/** GitHub keeps names that start with GITHUB_ for itself, and the job's own token must reach no agent. */
export function secretNameOf(variable: string): string {
  return variable.replace(/^GITHUB_/i, "AGENT_$&");
}

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0 }).trimEnd();
}
