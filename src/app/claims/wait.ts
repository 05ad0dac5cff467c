import { pause, restAfter } from "../../base/timing.js";
import type { Project } from "../../context/project.js";
import { isDrained } from "../../landing/drainer.js";
import { type Collision, collisions, type Wanted } from "../../model/grants.js";
import type { Task } from "../../model/task.js";
import { grant, holdPlace, inTheWay } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { glanceAtReviews } from "../tasks/pull-request.js";
import { needsRecovery, recover } from "../tasks/recover.js";
import { blockersOf, describeBlockers } from "./refusal.js";

/** A lease that runs out or a holder that dies writes no event, so a waiter looks for those itself. */
const lookMs = 2000;
const soonestMs = 50;

function inLine({ id, scope, ticket }: Task): Wanted {
  return { id, scope, standing: { kind: "in-line", ticket } };
}

/** Grants a waiter its claim if its turn has come. Gives those who are in its way. */
export async function takeTurn(tx: Transaction, id: string, rules: Project["rules"]): Promise<Collision[]> {
  const found = await tx.task(id);
  if (found.phase !== "waiting" || found.stopped) return [];
  if (found.claim !== "waiting") await tx.append(id, "claim.waiting", {});
  const task = await tx.task(id);
  await holdPlace(tx, id, task.leaseMs);
  const blockers = await inTheWay(tx, task.target, inLine(task), rules);
  if (blockers.length === 0) await grant(tx, id, task.leaseMs);
  return blockers;
}

async function isAbandoned(project: Project, task: Task): Promise<boolean> {
  if (needsRecovery(project, task)) return true;
  const queue = task.phase === "landing" ? await project.store.queue(task.target) : undefined;
  return queue?.move !== undefined && !(await isDrained(project.store, queue));
}

/**
 * Returns once one task may be out of a waiter's way. Until then the others do not matter, so many waiters take no
 * lock, and read two records when something has happened.
 */
async function outwait(project: Project, id: string, first: Task, holders: Task[], since: number): Promise<void> {
  const { store, signal, rules } = project;
  const began = performance.now();
  const leaseLeft = async () => ((await store.leaseEnd(first.id)) ?? 0) - (await store.clock());
  let [blocker, seen, due] = [first, since, performance.now() + (await leaseLeft())];
  for (;;) {
    const seq = await store.nextChange(seen, signal, Math.max(soonestMs, Math.min(lookMs, due - performance.now())));
    if (seq > seen) {
      seen = seq;
      const task = await store.task(id);
      blocker = await store.task(first.id);
      if (task.claim !== "waiting" || task.stopped || collisions(inLine(task), [blocker], rules).length === 0) return;
      await pause(restAfter(performance.now() - began), signal);
    }
    await glanceAtReviews(project, [blocker, ...holders]);
    if (performance.now() >= due) due = performance.now() + (await leaseLeft());
    if (performance.now() < due && !(await isAbandoned(project, blocker))) continue;
    await recover(project);
    // A claim that a move has pinned outlasts its lease.
    due = performance.now() + lookMs / 4;
  }
}

/** Returns once a task has been granted its claim, or has stopped waiting. */
export async function waitForGrant(project: Project, id: string): Promise<void> {
  for (let said = ""; ; ) {
    const { found, seq } = await project.transact(async (tx) => ({
      found: await takeTurn(tx, id, project.rules),
      seq: await tx.lastSeq(),
    }));
    const [first, ...others] = found.map(({ task }) => task);
    if (!first) return;

    const ids = found.map(({ task }) => task.id).join(", ");
    if (!said)
      project.progress({
        kind: "info",
        task: id,
        text: `${id} is waiting, and has started nothing.\n${describeBlockers(found, await blockersOf(project, found))}`,
      });
    if (ids !== said) project.progress({ kind: "step", task: id, text: `Waiting for ${ids}` });
    said = ids;
    await outwait(project, id, first, others, seq);
  }
}
