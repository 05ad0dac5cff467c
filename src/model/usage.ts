import type { Spending, Totals, Usage } from "./outcome.js";

export const nothingSpent: Spending = {
  turns: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  turnsWithoutCost: 0,
};

export const noTotals: Totals = { ...nothingSpent, refusedRuns: 0 };

/** Adds one turn. Only what a CLI reported is counted, and nothing is estimated. */
export function addTurn<Sum extends Spending>(sum: Sum, usage: Usage | undefined): Sum {
  return {
    ...sum,
    turns: sum.turns + 1,
    inputTokens: sum.inputTokens + (usage?.inputTokens ?? 0),
    cachedTokens: sum.cachedTokens + (usage?.cachedTokens ?? 0),
    outputTokens: sum.outputTokens + (usage?.outputTokens ?? 0),
    ...(usage?.costUsd === undefined
      ? { turnsWithoutCost: sum.turnsWithoutCost + 1 }
      : { costUsd: (sum.costUsd ?? 0) + usage.costUsd }),
  };
}
