import { hasCode, UserError } from "../../base/errors.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { connectToTeam } from "../../context/team.js";
import { branchTip, isAncestor } from "../../git/objects.js";
import { publish } from "../../landing/proposals.js";
import { openTarget } from "../../landing/targets/open.js";
import { isConflictCard } from "../../model/cards/card.js";
import type { Answer } from "../../model/outcome.js";
import { copyHistory, seal, unseal } from "../../store/copy.js";
import type { Transaction } from "../../store/transaction.js";
import { isBeingWorked } from "../cards/lease.js";
import { requirePerson } from "../tasks/find.js";
import { recover } from "../tasks/recover.js";
import { isDueInBackground } from "../tasks/supervision/supervise.js";
import { targetName } from "../tasks/target.js";

/** Throws if any work is running, because its process would keep using the old store. */
async function requireIdle(tx: Transaction): Promise<void> {
  const busy = (fact: string, hint: string) => new UserError("task-busy", `${fact}, so nothing was moved.`, [hint]);
  const task = (await tx.tendedTasks()).find((it) => it.supervisor ?? it.turn ?? isDueInBackground(it));
  if (task)
    throw busy(`${task.id} is running`, `Wait for it, or keep its work with: AMBIT_STORE= ambit stop ${task.id}`);
  for (const { drainer, move, target } of await tx.all("queues"))
    if (drainer ?? move) throw busy(`A landing on ${target} is in progress`, "Try again when it has finished.");
  for (const card of (await tx.openCards()).filter(isConflictCard)) {
    if (card.question.subject.kind === "branch" || (await isBeingWorked(tx, card)))
      throw busy(`${card.id} is still open`, `Finish it, or close it with: AMBIT_STORE= ambit cards close ${card.id}`);
  }
}

async function noteUnpushed(ctx: Context<"repo" | "settings" | "caller" | "output">, remote: string): Promise<void> {
  const target = await targetName(ctx);
  const local = await branchTip(ctx.repo.git, `refs/heads/${target}`);
  if (local && !(await isAncestor(ctx.repo.git, local.commit, (await openTarget(ctx, target, remote).tip()).commit)))
    ctx.output.note(
      `Tasks start from ${remote}'s ${target} from now on, which lacks some of your commits: git push ${remote} ${target}`,
    );
}

/** Moves this clone's history to the database that AMBIT_STORE names. `project` must use the SQLite store. */
export async function moveStore(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
): Promise<Answer<{ events: number }>> {
  requirePerson(ctx.caller, "move the store");
  const url = process.env.AMBIT_STORE?.trim();
  if (!url) {
    throw new UserError("usage", "AMBIT_STORE does not say where to move the history.", [
      "AMBIT_STORE=postgres://USER@HOST/DATABASE ambit move-store",
    ]);
  }
  const { store: from } = ctx.repo;
  const { actor } = ctx.caller;
  await recover(ctx).catch((error) => hasCode(error, "store-moved") || Promise.reject(error));
  const { store: to, team, join } = await connectToTeam(ctx.repo, url);
  try {
    if ((await from.lastSeq()) > 0) {
      const wasSealed = await seal(from, actor, requireIdle);
      try {
        for (const { id, proposal } of await from.openTasks())
          if (proposal) await publish(ctx, id, proposal.commit, team);
        await copyHistory(from, to, { ...actor, clone: team.clone, machine: team.machine });
      } catch (error) {
        // After an outage the copy may exist. The old store then stays sealed, so that only one store continues.
        const mayBeCopied = (wasSealed && !hasCode(error, "has-history")) || hasCode(error, "store-unreachable");
        if (!mayBeCopied) await unseal(from);
        throw error;
      }
    }
    join();
    if (team.remote) await noteUnpushed(ctx, team.remote).catch((error) => hasCode(error) || Promise.reject(error));
    const events = await from.lastSeq();
    const message = `${to.backend.name} has this clone's history of ${count(events, "event")}. Keep AMBIT_STORE set from now on.`;
    return { outcome: "ok", events, message };
  } finally {
    await to.close();
  }
}
