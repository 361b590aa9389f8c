// The rule's constants, tuned with bench/calibration. They decide what is run and which alternatives are tested, and so cost and power.
// No value here can raise the ceiling on false blocks, as long as `spend` is under 1 and a list's shares sum to 1.

export const RULE = {
  /** Baseline trials for a task that has none stored. */
  warmUp: 5,
  /** A low rate that was stored for other code is trusted once the base has failed this many trials in a row. */
  stillLow: 2,
  /** The least that a task with a critical check runs, and the pairs that look for its breach on the base. */
  criticalTrials: 3,
  /** A critical check that this many tasks share is tried often enough with one trial of each. */
  widelyChecked: 30,
  /** The share of alpha for the tests. Leaving the rest unused costs almost no power, and keeps drift green. */
  spend: 0.6,

  task: {
    /** Odds of a drop: under `clear` the screen is done with a task, and from `suspect` it goes to pairs. */
    clear: 0.12,
    suspect: 30,
    /** After `trials`, these odds are enough. */
    suspectAtEnd: 1.5,
    trials: 6,
    pairs: 24,
    /** Its test stops when the odds, with the pairs counted in, are this low. */
    cleared: 0.1,
    /** Or when the base has failed this many pairs and passed none. */
    baseDown: 4,
  },

  /** Where `drop` is not set: the shares of its rate that a fallen task may keep, and what replaces the values above. */
  mixture: {
    falls: [
      { size: 0.05, share: 0.2 },
      { size: 0.3, share: 0.35 },
      { size: 0.5, share: 0.45 },
    ],
    /** It sends more tasks to pairs, so it uses less of alpha to keep false blocks as rare. */
    spend: 0.45,
    clear: 0.1,
    trials: 10,
    pairs: 60,
    /** A task that is still over these odds after `trials` goes to pairs, which stop when it is under them. */
    cleared: 0.2,
    /** The odds of a task whose rate is under `rate` are scaled by its share of that, to this power: its drops cost most to prove. */
    weak: { rate: 0.9, power: 5 },
    /** From these odds of a broad drop in the opening trials, the suite goes to pairs before any task gets more. */
    broad: 8,
    /** A suspect that passes more of its screen than this may be part of a broad drop. A broken task can pass once by luck. */
    mild: 0.2,
    /** The suite's share of alpha while mild suspects wait for its test. */
    suiteShare: 5,
  },

  /** The suite as a whole, and the tasks under a floor. */
  group: {
    /** The broad drop that the screen looks for. */
    drop: 0.25,
    /** The fewest tasks that count as a group, where the rest replayed unchanged or the test is of scores. */
    fewest: 3,
    /** A first round with a failure has the strictest threshold: a second also finds a broken task that passed by luck. */
    clear: { first: { noFailure: 0.09, withFailure: 0.04 }, later: { noFailure: 0.2, withFailure: 0.06 } },
    suspect: 20,
    suspectAtEnd: 1.5,
    rounds: 6,
    /** A task is left out of the suite's rounds where its rate is under this share of the best task's. */
    weakest: 0.62,
    /** Those weak tasks are screened together for this drop, and go to pairs from these odds. */
    collapse: { drop: 0.9, suspect: 12 },
    alternatives: [
      { size: 0.25, share: 0.75 },
      { size: 0.55, share: 0.15 },
      { size: 0.9, share: 0.1 },
    ],
    /** Pairs at a time, in all and for each task, and in all before it gives up. */
    batch: 16,
    batchEach: 4,
    pairs: 256,
    /** Its test stops under this evidence, or under these odds. */
    futileBelow: 0.05,
    cleared: 0.01,
  },

  /** Each arm's trials so far after each turn, the failures that the base may have, and the test's level over alpha. */
  alone: { turns: [2, 8], baseFailures: 1, share: 0.02 },

  /** The estimate of the base's rate starts from this share of the stored one, worth so many trials. */
  trust: { share: 0.92, trials: 6 },

  /** A weak task has improved after a run of passes that had this chance, if it takes `fewest` to `most` trials. */
  improved: { chance: 0.035, fewest: 3, most: 6 },

  /** How alpha is divided between the kinds of test that run. */
  shares: { task: 1, suite: 1, score: 0.5, breach: 1, floor: 0.5, efficiency: 0.5, errors: 0.5 },
};

/** What a budget pays for first. Suspect tasks rank between `task` and the next step up, by their odds. */
export const PRIORITY = { first: 7, screen: 6, critical: 5, task: 3, rounds: 2, group: 1, improvement: 0 } as const;
