import { turnLog } from "../../agents/run.js";
import { statOf } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import { taskFile } from "../../context/repo.js";
import { lookUp } from "../../git/objects.js";
import type { Diff, TaskDetail } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { awaitsReview } from "../../model/review-check.js";
import { hasEnded, landedCommits, taskRef } from "../../model/task.js";
import { isVersionOf, workVersion } from "../../model/version.js";
import { labelsOf } from "../../model/violation.js";
import { openCards } from "../cards/cards.js";
import { currentBlockers } from "../claims/lease-lost.js";
import { blockersOf } from "../claims/refusal.js";
import { reviewResultOf } from "../proposals/review/result.js";
import { findTask } from "../tasks/find.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { workOf } from "../tasks/inspect.js";
import { pollPullRequests } from "../tasks/pull-request.js";
import { findStrays } from "../tasks/strays.js";
import { journalEntry, summarize, totalsOf } from "../tasks/summary.js";

export async function show(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: OneTask,
): Promise<TaskDetail> {
  const { store } = ctx.repo;
  const found = await findTask(ctx, request.task);
  const task = (await pollPullRequests(ctx, [found])) ? await store.task(found.id) : found;
  const { id, verdict, claim, scope, ticket } = task;
  const waitsFor =
    claim === "waiting"
      ? await currentBlockers(ctx, task, scope, { kind: "in-line", ticket })
      : claim === "lapsed"
        ? await currentBlockers(ctx, task, scope, { kind: "retake" })
        : [];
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
    task: await summarizeWith(store, task, presence),
    asked: task.asks.map(({ from, intent, path, at }) => ({ from, intent, path, at: new Date(at).toISOString() })),
    handedOver: task.handOvers.map(({ from, intent, given }) => ({ from, intent, given })),
    blockers: await blockersOf(ctx, waitsFor),
    outside: task.outside.paths,
    checks:
      verdict && "checks" in verdict
        ? verdict.checks
        : ((awaitsReview(task) ? review : (task.review ?? task.landings.at(-1)))?.checks ?? []),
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

export async function diff(ctx: Context<"repo" | "settings" | "caller" | "output">, request: OneTask): Promise<Diff> {
  const task = await findTask(ctx, request.task);
  const work = await workOf(ctx, task);
  const changes = work?.changes ?? [];
  const patch = work
    ? (await ctx.repo.git.run(["diff-tree", "-p", "-M", "--no-color", "--no-ext-diff", work.base, work.tree])).stdout
    : "";
  const [tree] = work ? await lookUp(ctx.repo.git, [`${work.tree}^{tree}`]) : [];
  const version = work && tree && !hasEnded(task) ? workVersion(work.base, tree.id) : undefined;
  if (version && task.phase === "held" && task.proposal && !task.reconciliation && !isVersionOf(task.proposal, version))
    ctx.output.note(
      `This is newer than what ${task.heldBy} is about. To answer for it, first: ambit propose ${task.id}`,
    );
  return {
    outcome: "ok",
    version,
    message: changes.length > 0 ? "" : `${task.id} has changed nothing.`,
    task: await summarize(ctx.repo.store, task),
    diff: patch,
    paths: changes.map(({ path }) => path),
    undeclared: labelsOf(await findStrays(ctx, task, changes)),
  };
}
