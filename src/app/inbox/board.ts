import { basename } from "node:path";
import type { Context } from "../../context/context.js";
import type { Board } from "../../model/board.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { plannedTasks } from "../plans/pending.js";
import { status } from "../queries/status.js";
import { isDueInBackground } from "../tasks/supervision/supervise.js";
import { isStalled, tasksWithConflictCard } from "./standing.js";

export async function board(ctx: Context<"repo" | "settings" | "caller" | "output">): Promise<Board> {
  const { repo } = ctx;
  // Read the sequence number first, so that an event stream that resumes from it misses nothing.
  const seq = await repo.store.lastSeq();
  const { tasks, queues, cards, totals } = await status(ctx, {});
  const open = await repo.store.openTasks();
  const summaries = new Map(tasks.map((task) => [task.id, task]));
  const withCard = await tasksWithConflictCard(ctx);
  const needy = open.filter((task) => {
    const summary = summaries.get(task.id);
    return awaitsReview(task) || (summary && isStalled(task, summary, withCard));
  });
  const returned = open
    .filter(({ phase, verdict }) => phase === "proposed" && verdict)
    .filter(({ verdict }) => verdict?.kind !== "withdrawn" && verdict?.kind !== "awaits-parent")
    .map(({ id }) => id);
  const planned = plannedTasks(repo);
  const hasProcess = open.some((task) => task.agent && (task.supervisor ?? task.turn ?? isDueInBackground(task)));
  return {
    outcome: "ok",
    message: "",
    repository: basename(repo.checkout),
    ...{ seq, tasks, queues, totals, returned, planned },
    decisions: cards.filter(({ state }) => state === "blocked").length + needy.length,
    isBusy: hasProcess || queues.length > 0 || planned.length > 0,
  };
}
