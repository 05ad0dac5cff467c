import type { Judgement } from "../checks/judge.js";

export interface Finding {
  /** How many steps, from the first on, may land, and the judgement of the last of them. */
  good: number;
  evidence?: Judgement;
  /** The step after those, if it is shown to fail. */
  culprit?: Judgement;
}

/**
 * Finds the longest passing prefix of a batch whose tip has failed. Prefixes are tried once each, and only the one
 * that is about to be blamed gets a second try: a flaky failure then costs a further batch, and blames nobody.
 */
export async function bisect<Step>(
  steps: Step[],
  judge: (step: Step, tries: 1 | 2) => Promise<Judgement>,
): Promise<Finding> {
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
