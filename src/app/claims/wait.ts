import { pause, pollDelayAfter } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { hasLiveDrainer } from "../../landing/drainer.js";
import { type Collision, collisions, type Wanted } from "../../model/grants.js";
import type { Task } from "../../model/task.js";
import type { PathRules } from "../../scope/region.js";
import { findCollisions, grant, renewWaiterLease } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { awaitsPullRequest, pollPullRequests } from "../tasks/pull-request.js";
import { needsRecovery, recover } from "../tasks/recover.js";
import { blockersOf, describeBlockers } from "./refusal.js";

/** No event is written when a lease expires or a holder dies, so a waiting task polls for those cases. */
const pollMs = 2000;
const minPollMs = 50;

function queuedRequest({ id, scope, ticket }: Task): Wanted {
  return { id, scope, standing: { kind: "in-line", ticket } };
}

/** Grants a waiting task its claim if nothing blocks it any more. Returns the claims that block it. */
export async function tryGrant(tx: Transaction, id: string, rules: PathRules): Promise<Collision[]> {
  const found = await tx.task(id);
  if (found.phase !== "waiting" || found.stopped) return [];
  if (found.claim !== "waiting") await tx.append(id, "claim.waiting", {});
  const task = await tx.task(id);
  await renewWaiterLease(tx, task);
  const blockers = await findCollisions(tx, task.target, queuedRequest(task), rules);
  if (blockers.length === 0) await grant(tx, id, task.leaseMs);
  return blockers;
}

async function isAbandoned(repo: Repo, task: Task): Promise<boolean> {
  if (needsRecovery(repo, task)) return true;
  const queue = task.phase === "landing" ? await repo.store.queue(task.target) : undefined;
  return queue?.move !== undefined && !(await hasLiveDrainer(repo.store, queue));
}

/**
 * Returns when the `first` blocking task may no longer block the waiting task. Until then the other blockers do not
 * matter, so waiting tasks take no lock and read only two records after each change.
 */
async function waitForBlocker(ctx: Context, id: string, first: Task, holders: Task[], since: number): Promise<void> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const { signal } = ctx;
  const began = performance.now();
  // A background task waits without a lease.
  const leaseLeft = async () => {
    const end = await store.leaseEnd(first.id);
    return end === undefined ? pollMs : end - (await store.clock());
  };
  let [blocker, seen, due] = [first, since, performance.now() + (await leaseLeft())];
  const hasDied = () => needsRecovery(ctx.repo, blocker);
  for (;;) {
    // Whether a holder has died can be seen without the store. Its queue and its pull request must be asked.
    const mustAsk = blocker.phase === "landing" || [blocker, ...holders].some(awaitsPullRequest);
    const withinMs = Math.min(mustAsk || hasDied() ? pollMs : Infinity, due - performance.now());
    const seq = await store.nextChange(seen, signal, Math.max(minPollMs, withinMs), { isOver: hasDied });
    if (seq > seen) {
      seen = seq;
      const task = await store.task(id);
      blocker = await store.task(first.id);
      if (blocker.target !== task.target) return;
      if (task.claim !== "waiting" || task.stopped || collisions(queuedRequest(task), [blocker], rules).length === 0)
        return;
      await pause(pollDelayAfter(performance.now() - began), signal);
    }
    await pollPullRequests(ctx, [blocker, ...holders]);
    if (performance.now() >= due) due = performance.now() + (await leaseLeft());
    if (performance.now() < due && !(await isAbandoned(ctx.repo, blocker))) continue;
    await recover(ctx);
    // A claim that is pinned by a move of the target stays live after its lease expires.
    due = performance.now() + pollMs / 4;
  }
}

/** Returns once a task has been granted its claim, or has stopped waiting. */
export async function waitForGrant(ctx: Context, id: string): Promise<void> {
  for (let reportedIds = ""; ; ) {
    const { found, seq } = await ctx.repo.transact(async (tx) => ({
      found: await tryGrant(tx, id, ctx.settings.rules),
      seq: await tx.lastSeq(),
    }));
    const [first, ...others] = found.map(({ task }) => task);
    if (!first) return;

    const ids = found.map(({ task }) => task.id).join(", ");
    if (!reportedIds)
      ctx.output.progress({
        kind: "info",
        task: id,
        text: `${id} is waiting, and has started nothing.\n${describeBlockers(found, await blockersOf(ctx, found))}`,
      });
    if (ids !== reportedIds) ctx.output.progress({ kind: "step", task: id, text: `Waiting for ${ids}` });
    reportedIds = ids;
    await waitForBlocker(ctx, id, first, others, seq);
  }
}
