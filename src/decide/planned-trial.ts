export interface Slot {
  arm: string;
  index: number;
}

export interface PlannedTrial extends Slot {
  task: string;
  phase: string;
  planned: boolean;
  /** The other half of a pair. The two share a seed, start together and are retried together. */
  beside?: Slot;
  /** Under a budget, higher goes first. Under a tight one, a trial above 0 also holds back those below it. */
  priority?: number;
}

export function slotsOf(trial: PlannedTrial): Slot[] {
  return trial.beside ? [trial.beside, trial] : [trial];
}
