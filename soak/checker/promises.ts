import { noForbiddenPair, noWorkerWithoutGrant } from "./claims.js";
import type { Evidence, Finding } from "./evidence.js";
import { everythingRecovers } from "./recovery.js";
import { everyNoExplains } from "./refusals.js";
import { nothingUndeclaredLands, onlyCheckedMoves } from "./target.js";
import { noWorkLost } from "./work.js";

const promises = {
  "No worker without a grant": noWorkerWithoutGrant,
  "No forbidden pair of claims": noForbiddenPair,
  "Nothing undeclared lands": nothingUndeclaredLands,
  "Only forward, to checked trees": onlyCheckedMoves,
  "No work is lost": noWorkLost,
  "The next command recovers": everythingRecovers,
  'Every "no" explains': everyNoExplains,
};

export function checkPromises(evidence: Evidence): (Finding & { promise: string })[] {
  return Object.entries(promises).map(([promise, check]) => ({ promise, ...check(evidence) }));
}
