import { atMostJobsRun, noTurnRunsTwice, nothingStartsEarly, noWaiterIsLost } from "./background.js";
import { noForbiddenPair, noWorkerWithoutGrant, plansKeepOrder } from "./claims.js";
import type { Evidence, Finding } from "./evidence.js";
import { eachLineIsOwn, nothingUnreadLands, undoIsExact } from "./lines.js";
import { everythingRecovers } from "./recovery.js";
import { noAgentMovesSharedRefs, stashesAndBranchesWhole } from "./refs.js";
import { everyNoExplains } from "./refusals.js";
import { noParentLandsThroughChild, noStackDeadlocks, noTwoTurnsOnPaths, noWaiterStarves } from "./stacks.js";
import { freshClonesPass, nothingUndeclaredLands, onlyCheckedMoves } from "./target.js";
import { everyCommitSaved, noWorkLost } from "./work.js";

/** Each rule, with the number of the promise that it is a part of. */
const table = {
  "No worker without a grant": [1, noWorkerWithoutGrant],
  "A plan keeps its order": [1, plansKeepOrder],
  "Nothing starts before its --after": [1, nothingStartsEarly],
  "No turn runs twice at once": [1, noTurnRunsTwice],
  "At most `jobs` agents run": [1, atMostJobsRun],
  "No forbidden pair of claims": [2, noForbiddenPair],
  "No two turns on forbidden paths": [2, noTwoTurnsOnPaths],
  "No waiter starves": [2, noWaiterStarves],
  "No parent lands through a child": [3, noParentLandsThroughChild],
  "Nothing undeclared lands": [3, nothingUndeclaredLands],
  "Nothing unread lands": [3, nothingUnreadLands],
  "Each line is its own agent's": [3, eachLineIsOwn],
  "Only forward, to checked trees": [4, onlyCheckedMoves],
  "A fresh clone passes": [4, freshClonesPass],
  "No agent moves a shared ref": [4, noAgentMovesSharedRefs],
  "No work is lost": [5, noWorkLost],
  "Every commit is saved": [5, everyCommitSaved],
  "Stashes and branches are whole": [5, stashesAndBranchesWhole],
  "An undo is exact": [5, undoIsExact],
  "The next command recovers": [6, everythingRecovers],
  "No waiting task is lost": [6, noWaiterIsLost],
  "No stack deadlocks": [6, noStackDeadlocks],
  'Every "no" explains': [7, everyNoExplains],
} as const;

export type Rule = keyof typeof table;

export const rules = Object.keys(table) as Rule[];

export function checkRule(rule: Rule, evidence: Evidence): Finding & { promise: number; rule: Rule } {
  const [promise, check] = table[rule];
  return { promise, rule, ...check(evidence) };
}
