// Says what a carry has brought into a workspace.

import { count, listSome } from "../../base/words.js";
import { intentsOf } from "../../conflicts/worktree/intents.js";
import type { Layout } from "../../conflicts/worktree/layout.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import { describeOpenConflicts } from "../../model/describe/conflict.js";
import { quoted } from "../../model/describe/task.js";
import type { Conflicted, Success } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { taskOption } from "../tasks/options.js";
import { summaryOf } from "../tasks/summary.js";
import type { CarryResult } from "./carry.js";

interface Arrival extends NonNullable<Success["arrived"]> {
  /** What the newer work is for. */
  intents: string[];
}

async function findArrival({ repo }: Context<"repo">, before: Task, carried: Carried): Promise<Arrival> {
  const { base, from } = carried;
  const isNew = ({ task, commit }: (typeof base.parents)[number]) =>
    !before.parents?.some((known) => known.task === task && known.commit === commit);
  const parents = await Promise.all(base.parents.filter(isNew).map(({ task }) => repo.store.task(task)));
  return {
    paths: (await changesBetween(repo.git, from, base.commit)).map(({ path }) => path),
    parents: parents.map(({ id }) => id),
    intents: [
      ...parents.map(({ id, intent }) => `${quoted(intent)} (task ${id}, not landed)`),
      ...(await intentsOf(repo, from, base.tip.commit, [])),
    ],
  };
}

type Carried = Extract<CarryResult, { kind: "carried" }>;

async function leftInConflict(
  { repo }: Context<"repo">,
  { id, intent }: Task,
  layout: Layout,
  { intents }: Arrival,
  headline: string,
): Promise<Conflicted> {
  const task = await summaryOf(repo.store, id);
  return {
    outcome: "conflict",
    task,
    message: `${headline} It has ${count(layout.conflicts.length, "conflict")} with the work of ${id}, to resolve there.`,
    reconciliation: {
      workspace: task.workspace as string,
      prompt: describeOpenConflicts(layout.conflicts),
      intents: { current: [intent], incoming: intents },
      accepted: layout.incoming,
      proposed: layout.current,
      conflicts: layout.conflicts.map(({ path, kind, detail }) => ({ path, kind, detail })),
    },
    options: [taskOption("check", id, "Check the work, after resolving that in its workspace")],
  };
}

/** `before` is the task as it was before the carry. `headline` comes first in the message. */
export async function reportArrival(
  ctx: Context<"repo">,
  before: Task,
  carried: Carried,
  outcome: Success["outcome"],
  headline = "",
): Promise<Success | Conflicted> {
  const arrival = await findArrival(ctx, before, carried);
  const { paths, parents, intents } = arrival;
  const changed = paths.length > 0 ? `changes ${listSome(paths, 10)}` : "changes no file";
  const text = `${headline}The workspace of ${before.id} has the newer work now, which ${changed}.`;
  if (carried.layout?.conflicts.length) return leftInConflict(ctx, before, carried.layout, arrival, text);
  return {
    outcome,
    task: await summaryOf(ctx.repo.store, before.id),
    message: [text, ...intents.map((intent) => `- ${intent}`)].join("\n"),
    arrived: { paths, parents },
  };
}
