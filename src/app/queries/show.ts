import { turnLog } from "../../agents/run.js";
import { statOf } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import { taskFile } from "../../context/repo.js";
import { describePlace } from "../../model/describe/stack.js";
import type { TaskDetail } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { stackAround } from "../../model/stack/family.js";
import { canStart, Line } from "../../model/stack/line.js";
import { hasEnded, landedCommits, taskRef } from "../../model/task.js";
import { awaitsReview } from "../../model/task-parts/review-check.js";
import { openCards } from "../cards/cards.js";
import { currentBlockers } from "../claims/lease-lost.js";
import { blockersOf } from "../claims/refusal.js";
import { reviewResultOf, withTargetMoved } from "../proposals/review/result.js";
import { findTask } from "../tasks/find.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { journalEntry, summarize, totalsOf } from "../tasks/summary.js";
import { checkRunsOf } from "./check-runs.js";
import { summaryNow } from "./now/activity.js";

export async function show(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: OneTask,
): Promise<TaskDetail> {
  const { store } = ctx.repo;
  const found = await findTask(ctx, request.task);
  const task = (await pollPullRequests(ctx, [found])) ? await store.task(found.id) : found;
  const { id, verdict, claim, scope } = task;
  const open = hasEnded(task) ? [] : await store.openTasks();
  const place = claim === "waiting" ? new Line(open, ctx.settings.rules).placeOf(task) : undefined;
  const waitsFor =
    place?.blockers ?? (claim === "lapsed" ? await currentBlockers(ctx, task, scope, { kind: "retake" }) : []);
  const stack = stackAround(task, open);
  const logs = [
    taskFile(ctx.repo, id, "setup.log"),
    ...Array.from({ length: task.turns }, (_, index) => turnLog(ctx.repo, id, index + 1)),
  ];
  const presence = (await presencesOf(ctx, [task], "detail")).get(id);
  const review = await reviewResultOf(ctx, task);
  for (const note of task.landings.at(-1)?.notes ?? []) ctx.output.note(note);
  return {
    outcome: "ok",
    message: "",
    task: await summaryNow(ctx, task, withTargetMoved(await summarizeWith(store, task, presence), review?.targetMoved)),
    asked: task.asks.map(({ from, intent, path, at }) => ({ from, intent, path, at: new Date(at).toISOString() })),
    handedOver: task.handOvers.map(({ from, intent, given }) => ({ from, intent, given })),
    blockers: await blockersOf(ctx, waitsFor),
    waitReason: place && !canStart(place) ? describePlace(place, task).text : undefined,
    stack: stack.length > 1 ? await Promise.all(stack.map((member) => summarize(store, member))) : undefined,
    outside: task.outside.paths,
    checks:
      verdict && "checks" in verdict
        ? verdict.checks
        : ((awaitsReview(task) ? review : (task.review ?? task.landings.at(-1)))?.checks ?? []),
    checkRuns: await checkRunsOf(store, id),
    review,
    commits: landedCommits(task),
    merged: task.merged,
    saved: task.saved && taskRef(id, "work"),
    logs: logs.filter((file) => statOf(file)),
    cards: await openCards(ctx, id),
    totals: await totalsOf(store),
    history: (await store.eventsAsStored({ subject: id, last: 200 })).map(journalEntry),
  };
}
