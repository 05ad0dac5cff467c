import { pause } from "../base/timing.js";
import type { Task } from "../model/task.js";
import { grant, inTheWay } from "../store/claims.js";
import type { Project } from "../workspace/project.js";
import { recover } from "./recover.js";
import { blockersOf, describeBlockers } from "./refusal.js";
import { glanceAtReviews } from "./review.js";

const pollMs = 100;

/** A lease that runs out or a holder that dies writes no event, so a waiter looks for those itself. */
const recoverMs = 1000;

/** Returns once a task has been granted its claim, or has stopped waiting. */
export async function waitForGrant(project: Project, id: string): Promise<void> {
  let [seen, recoveredAt, said] = [-1, Date.now(), ""];
  let holders: Task[] = [];
  for (; ; await pause(pollMs, project.signal)) {
    if (Date.now() - recoveredAt >= recoverMs) {
      await glanceAtReviews(project, holders);
      await recover(project);
      recoveredAt = Date.now();
    }
    const seq = await project.store.lastSeq();
    if (seq === seen) continue;
    seen = seq;

    const found = await project.transact(async (tx) => {
      let task = await tx.task(id);
      if (task.phase !== "waiting" || task.stopped) return [];
      if (task.claim !== "waiting") {
        await tx.append(id, "claim.waiting", {});
        task = await tx.task(id);
      }
      await tx.extendLease(id, task.leaseMs);
      const blockers = await inTheWay(
        tx,
        task.target,
        { id, scope: task.scope, standing: { kind: "in-line", ticket: task.ticket } },
        project.rules,
      );
      if (blockers.length === 0) await grant(tx, id, task.leaseMs);
      return blockers;
    });
    if (found.length === 0) return;
    holders = found.map(({ task }) => task);

    const ids = found.map(({ task }) => task.id).join(", ");
    if (!said)
      project.progress({
        kind: "info",
        task: id,
        text: `${id} is waiting, and has started nothing.\n${describeBlockers(found, await blockersOf(project, found))}`,
      });
    if (ids !== said) project.progress({ kind: "step", task: id, text: `Waiting for ${ids}` });
    said = ids;
  }
}
