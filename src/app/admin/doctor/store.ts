import { UserError } from "../../../base/errors.js";
import { count, listSome } from "../../../base/words.js";
import type { Repo } from "../../../context/repo.js";
import { restoreLeases } from "../../../store/claims.js";

export function describeStore({ store, team }: Repo): string {
  if (!team) return store.backend.name;
  const others = team.remote === undefined ? "has no remote, and lands by itself" : `lands through ${team.remote}`;
  return `${store.backend.name}\nThis clone (${team.clone} on ${team.machine}) of the repository ${team.repo.slice(0, 12)} ${others}.`;
}

export async function journal(repo: Repo, rebuild: boolean): Promise<string> {
  const differences = await repo.store.compareViews({ rebuild });
  if (rebuild) await repo.transact(restoreLeases);
  const events = count(await repo.store.lastSeq(), "event");
  if (differences.length === 0) return `The views agree with a replay of ${events}.`;
  if (rebuild) return `Rebuilt from ${events}. These had differed: ${listSome(differences)}.`;
  throw new UserError("views-differ", `The views differ from a replay of ${events}: ${listSome(differences)}.`, [
    "Fix them with: ambit doctor --rebuild",
  ]);
}
