import type { Judgement } from "../checks/judge.js";

export interface BisectResult {
  /** How many steps from the start may land. `evidence` is the judgement of the last of them. */
  good: number;
  evidence?: Judgement;
  /** The judgement of the next step, if that step is confirmed to fail. */
  culprit?: Judgement;
}

/**
 * Finds the longest passing prefix of a batch that failed as a whole. Each prefix is tried once, and only the one that
 * would be blamed is tried twice. A flaky failure then costs one more batch, but no task is blamed for it.
 */
export async function bisect<Step>(
  steps: Step[],
  judge: (step: Step, tries: 1 | 2) => Promise<Judgement>,
): Promise<BisectResult> {
  let [good, bad] = [0, steps.length];
  let evidence: Judgement | undefined;
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    const judgement = await judge(steps[middle - 1] as Step, 1);
    if (judgement.kind === "pass") [good, evidence] = [middle, judgement];
    else bad = middle;
  }
  const last = await judge(steps[bad - 1] as Step, 2);
  return last.kind === "pass" ? { good: bad, evidence: last } : { good, evidence, culprit: last };
}
