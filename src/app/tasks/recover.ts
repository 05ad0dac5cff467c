import { join } from "node:path";
import pMap from "p-map";
import { messageOf } from "../../base/errors.js";
import { readJson, writeJson } from "../../base/files.js";
import {
  atOneMoment,
  isDead,
  isDeadOnThisMachine,
  isOutOfReach,
  mayBeFromEarlierBoot,
  type ProcessId,
  terminateGroup,
} from "../../base/processes.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { listSlots } from "../../context/slots.js";
import { repairPartialWorktrees } from "../../git/half-worktree.js";
import { hasLiveDrainer } from "../../landing/drainer.js";
import { isConflictCard } from "../../model/cards/card.js";
import { isElsewhere } from "../../model/machines.js";
import { nextStep } from "../../model/phases.js";
import type { Task } from "../../model/task.js";
import { lapse, lapseExpired } from "../../store/claims.js";
import { continueTurn } from "./supervision/supervise.js";

/**
 * An agent whose supervisor died keeps the claim until the lease expires or the agent ends too. In the background it is
 * ended instead, because nobody would learn how its turn went, and the turn is run again. One that
 * cannot be ended is waited for, or two agents would share the workspace.
 */
function isOrphaned({ supervisor, turn, background, claim }: Task): boolean {
  const isOver = (id: ProcessId) => isDead(id) || (claim === "lapsed" && mayBeFromEarlierBoot(id));
  if (background && supervisor && isOver(supervisor)) return !turn || !isOutOfReach(turn);
  return (supervisor ?? turn) !== undefined && [supervisor, turn].every((id) => id === undefined || isOver(id));
}

/** Only a task's own machine can see its processes and save its work. Other machines wait for its lease to expire. */
export function needsRecovery(repo: Repo, task: Task): boolean {
  return !isElsewhere(task, repo.team) && isOrphaned(task);
}

/** A resolver that outlived the supervisor would run beside as many new agents as `jobs` allows. */
async function endResolver({ store }: Repo, id: string): Promise<void> {
  for (const { resolution } of (await store.openCards(id)).filter(isConflictCard)) {
    const { worker, running } = resolution;
    if (running && worker && isDeadOnThisMachine(worker.process)) await terminateGroup(running.process, 1000);
  }
}

async function recoverTask(ctx: Context<"repo" | "output">, found: Task): Promise<void> {
  const { id } = found;
  if (found.turn) await terminateGroup(found.turn, 1000);
  else if (found.background) await endResolver(ctx.repo, id);
  if (found.turn || found.due === "proposal") {
    const [{ saveTaskWork }, { removePrompt }] = await Promise.all([
      import("./save.js"),
      import("../../agents/run.js"),
    ]);
    removePrompt(ctx.repo, id);
    // If the work cannot be saved now, it stays in the workspace. The claim must still be freed.
    await saveTaskWork(ctx, found).catch((error) =>
      ctx.output.note(`The work of ${id} is only in its workspace: ${messageOf(error)}`),
    );
  }
  await ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    // Another command may have recovered it, and its next turn may have been cut off already.
    if (!isOrphaned(task) || task.turns !== found.turns) return;
    if (task.turn)
      await tx.append(id, "turn.ended", {
        code: null,
        signal: null,
        failure: task.stopped ? "was stopped" : "lost its supervisor",
      });
    if (task.supervisor) await tx.append(id, "task.unsupervised", {});
    if (task.background) {
      if (task.turn) await continueTurn(tx, id);
      if (nextStep(await tx.task(id)) !== "report") return;
    }
    // If the user runs the task's agent, the claim stays: only one of that agent's commands has died.
    const wasDriven =
      task.phase === "waiting" || (task.phase === "working" && (task.agent !== undefined || task.base === undefined));
    if (wasDriven) await lapse(tx, task, "its supervisor died");
  });
}

function repairAfterMove({ stateDir, location }: Repo): void {
  const file = join(stateDir, "location.json");
  if (readJson<string>(file) === location.commonDir) return;
  listSlots(location.commonDir);
  writeJson(file, location.commonDir);
}

/** Nothing has to be kept running, so every command first cleans up after processes that died. Usually this only reads. */
export async function recover(ctx: Context<"repo" | "settings" | "output">): Promise<void> {
  const { store } = ctx.repo;
  repairAfterMove(ctx.repo);
  repairPartialWorktrees(ctx.repo.location.commonDir);
  const interruptedMoves = ctx.repo.team
    ? (await import("../../landing/targets/half-move.js")).recordedMoves(ctx.repo)
    : [];
  for (const queue of await store.all("queues")) {
    const isOpen = queue.drainer ?? queue.move ?? interruptedMoves.find(({ branch }) => branch === queue.target);
    if (!isOpen || (await hasLiveDrainer(store, queue))) continue;
    const { recoverQueue } = await import("../../landing/queue.js");
    await recoverQueue(ctx, queue.target).catch((error) =>
      ctx.output.note(`A landing on ${queue.target} is not finished yet: ${messageOf(error)}`),
    );
  }
  const tended = await store.tendedTasks();
  const orphans = atOneMoment(() => tended.filter((task) => needsRecovery(ctx.repo, task)));
  await pMap(orphans, (task) => recoverTask(ctx, task), { concurrency: 4 });
  if ((await store.expiredLeases()).length > 0) await ctx.repo.transact(lapseExpired);
}
