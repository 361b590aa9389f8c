name: benchgate
description: Runs a suite of agent tasks on a pull request and its base, comments a scorecard and fails on a regression
branding: { icon: shield, color: green }

inputs:
  suite:
    description: A suite file or its folder. With `results`, the name to store them under.
    required: true
  suite-from:
    description: Which commit's tasks and gate settings to use, `base` or `head`.
    default: base
  baseline:
    description: The treatment (agent setup) to run on the base, instead of the suite's choice.
  candidate:
    description: The treatment to run on the change, instead of the suite's choice. With `results`, the system to read from the file.
  variant:
    description: Distinguishes this job from others that run the same suite and treatments. Each variant has its own comment and baseline.
    default: ${{ toJSON(matrix) }}
  results:
    description: A file or folder of trials that an earlier step made with another tool. No agent is run.
  score:
    description: With `results`, the score that decides pass or fail, if the file has several.
  pass-at:
    description: With `results`, the lowest score that counts as a pass.
  mode:
    description: "`auto` chooses by the event. Otherwise `gate`, `record`, `merge` (after shards), `comment` (for a fork's run) or `history`."
    default: auto
  shard:
    description: The share of the tasks that this job runs, such as `2/8`.
  concurrency:
    description: Trials at a time, instead of the suite's setting.
  fail-on:
    description: The least severe verdict that fails the step, `inconclusive`, `regression` or `never`.
    default: inconclusive
  comment:
    description: "`always`, `changes` (no new comment on a plain pass) or `never`."
    default: always
  accept-label:
    description: The label that accepts a regression, or `none`.
    default: benchgate-accept
  accept:
    description: When recording, the ids of tasks whose lower pass rate is intended, separated by commas or lines, or `all`.
  token:
    description: The token for posting the comment, reading labels and commits, and using the store.
    default: ${{ github.token }}
  library-token:
    description: A token that can read a library or shared tasks in another private repository on this server.
  store-branch:
    description: The branch that holds baselines and history.
    default: benchgate-data
  store-repo:
    description: Another repository for that branch, as `owner/name` or a git URL.
  store-token:
    description: A token that can read and write `store-repo`.
  artifact:
    description: Whether to upload the report and transcripts. It is `true`, except in a public repository that sets `library-token`.
  cache:
    description: Whether to keep the trial log, the library and installed agents in the Actions cache.
    default: "true"
  allow-fork-code:
    description: Lets `pull_request_target` run a fork's code with this job's secrets. Put the job behind an approval first.
    default: "false"

outputs:
  verdict:
    description: "`pass`, `skipped`, `regression` or `inconclusive`."
  regressions:
    description: The number of regressions, not counting accepted ones.
  regressed-tasks:
    description: The ids of the regressed tasks, as a JSON list.
  pass-rate:
    description: The candidate's pass rate, from 0 to 1. Empty if unknown.
  cost-usd:
    description: What the run's trials cost, in US dollars. Empty if unknown.
  out-dir:
    description: The folder with `result.json`, `summary.md`, `junit.xml` and `report.html`, or with the history site.

runs:
  using: node24
  main: dist/action.js
  # Saves the trial log if the step was killed before it could.
  post: dist/action.js
  post-if: always()
