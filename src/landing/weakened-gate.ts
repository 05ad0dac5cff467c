// A change to a check may be the very task. One that came in a repair, or that no person scoped, may be a way round it.

import type { Judge, Judgement } from "../checks/judge.js";
import { type GateChange, gateChanges, mayLoseTests, recipeChanges } from "../checks/recipe/changes.js";
import type { Repo } from "../context/repo.js";
import { changesBetween, lookUp } from "../git/objects.js";
import { describeConcern } from "../model/concerns.js";
import type { Task } from "../model/task.js";
import type { Proposal } from "../model/task-state.js";
import { holdForPerson } from "../store/cards.js";
import { isStillQueued } from "./drainer.js";
import type { Batch, Step } from "./integrate.js";

/** The first proposal that failed or conflicted and then went back to an agent, since the task last landed. */
async function beforeRepair({ store }: Repo, { id }: Task): Promise<Proposal | undefined> {
  const events = await store.events({ subject: id });
  let [latest, failed]: (Proposal | undefined)[] = [];
  for (const event of events.slice(events.findLastIndex(({ type }) => type === "task.landed") + 1)) {
    if (event.type === "scope.checked") latest = event.data.proposal;
    if (event.type === "task.returned" && ["check-failed", "target-red", "conflict"].includes(event.data.kind))
      failed = latest;
    if (event.type === "proposal.checked" && event.data.result === "fail") failed = latest;
    if (failed && (event.type === "turn.started" || event.type === "reconciliation.resolved")) return failed;
  }
  return undefined;
}

async function cameAfter(
  { ctx, checks }: Batch,
  first: Proposal,
  last: Proposal,
  change: GateChange,
): Promise<boolean> {
  const { git } = ctx.repo;
  // Another machine may have made the first proposal.
  if ((await lookUp(git, [first.tree, first.base])).includes(undefined)) return true;
  const between = async (from: string, to: string) =>
    [from, to, (await changesBetween(git, from, to)).map(({ path }) => path)] as const;
  const [work, repair] = [await between(first.base, first.tree), await between(first.tree, last.tree)];
  const check = checks.find(({ name }) => name === change.check);
  if (!check) return true;
  const parts = await recipeChanges(git, check, ...repair);
  if (change.kind === "check-changed") return parts.some((part) => change.parts.includes(part));
  return parts.length > 0 || (await mayLoseTests(git, ...repair)) || !(await mayLoseTests(git, ...work));
}

/**
 * The steps that may be checked together. One that seems to lose tests is checked by itself, because the tests that
 * another adds would hide that.
 */
export async function countableTogether({ ctx, checks, tip }: Batch, steps: Step[]): Promise<Step[]> {
  if (steps.length < 2 || !checks.some(({ report }) => report)) return steps;
  for (const [index, { tree, own }] of steps.entries()) {
    const paths = own.map(({ path }) => path);
    if (await mayLoseTests(ctx.repo.git, (steps[index - 1] ?? tip).tree, tree, paths))
      return steps.slice(0, Math.max(index, 1));
  }
  return steps;
}

type Screening =
  | { kind: "clear"; notes: string[] }
  | { kind: "held" }
  /** One of several steps changes a check. To find which, go on with the first `count` alone. */
  | { kind: "split"; count: number };

/** Decides on steps that have passed: names what they changed of the checks, and holds the task if that is in doubt. */
export async function screen(batch: Batch, judge: Judge, steps: Step[], judgement: Judgement): Promise<Screening> {
  const { ctx, tip, drainer } = batch;
  const candidate = steps.at(-1) as Step;
  const { task } = candidate;
  const repaired = await Promise.all(steps.map((step) => beforeRepair(ctx.repo, step.task)));
  const passed = { judge, judgement, candidate, tip, mustCount: repaired.some(Boolean) };
  const changes = await gateChanges(ctx.repo.git, passed);
  if (changes.length === 0) return { kind: "clear", notes: [] };
  if (steps.length > 1) return { kind: "split", count: Math.floor(steps.length / 2) };

  const [first] = repaired;
  const doubtful: GateChange[] = [];
  for (const change of changes)
    if (task.draft || (first && (await cameAfter(batch, first, task.proposal, change)))) doubtful.push(change);
  const isHeld = await drainer.transact(
    async (tx) => (await isStillQueued(tx, task)) && holdForPerson(tx, task.id, doubtful),
  );
  if (isHeld) return { kind: "held" };
  return { kind: "clear", notes: changes.map((change) => `${task.id} ${describeConcern(change)}.`) };
}
