import type { Task } from "../model/task.js";
import { undeclared } from "../scope/judge.js";
import { isProtected } from "../scope/match.js";
import { fileRegion } from "../scope/parse.js";
import type { PathRules, Scope } from "../scope/region.js";
import { inTheWay } from "../store/claims.js";
import type { Transaction } from "../store/transaction.js";

export function writeEntries(paths: string[]): Scope {
  return paths.map((path) => ({ ...fileRegion(path), mode: "write" }));
}

/**
 * A rename on the target can carry a declared edit to an undeclared path. That is no fault of the task's, so its
 * claim is widened, if the paths can be had.
 */
export async function claimCarried(
  tx: Transaction,
  task: Task,
  changed: string[],
  rules: PathRules,
  why = `a rename on ${task.target} carried its changes there`,
): Promise<{ kind: "held" | "protected"; paths: string[] } | undefined> {
  const paths = undeclared(task.scope, changed, rules);
  if (paths.length === 0) return undefined;
  const guarded = paths.filter((path) => isProtected(path, rules));
  if (guarded.length > 0) return { kind: "protected", paths: guarded };
  const entries = writeEntries(paths);
  const blockers = await inTheWay(
    tx,
    task.target,
    { id: task.id, scope: entries, standing: { kind: "holder" } },
    rules,
  );
  if (blockers.length > 0) return { kind: "held", paths };
  await tx.append(task.id, "claim.widened", {
    entries,
    why,
    unexcused: [],
  });
  return undefined;
}
