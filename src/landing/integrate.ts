import type { Candidate, Gate } from "../checks/gate.js";
import { mergeProposal } from "../conflicts/worktree/merge.js";
import type { Project } from "../context/project.js";
import { type Change, type Commit, changesBetween } from "../git/objects.js";
import type { Question } from "../model/card.js";
import type { MechanicalMerge } from "../model/outcome.js";
import type { Proposal, Task } from "../model/task.js";
import { fileCard } from "../store/cards.js";
import type { Transaction } from "../store/transaction.js";
import { carriedSymbols, claimCarried } from "./carried.js";
import { commitMessage, userCommit } from "./commit.js";
import { type Drainer, isStillQueued } from "./drainer.js";
import { notPublished, obtain } from "./proposals.js";

/** What one batch works with. */
export interface Batch {
  project: Project;
  drainer: Drainer;
  tip: Commit;
  gate: Gate;
}

/** The target as it would be with one more task on it. */
export interface Step extends Candidate {
  task: Task;
  /** The paths that this task changes. None if its change was there already, and then it adds no commit. */
  own: string[];
}

async function hold(tx: Transaction, task: Task, question: Question): Promise<void> {
  await tx.append(task.id, "task.returned", { kind: "withdrawn" });
  await fileCard(tx, task.id, question);
}

/** Whether the task may write these paths and be checked on them. If not, it has been given its verdict. */
async function admit(
  { project, drainer, gate }: Batch,
  task: Task,
  changes: Change[],
  merged: MechanicalMerge[],
): Promise<boolean> {
  const paths = changes.map(({ path }) => path);
  const bySymbol = await carriedSymbols(project, task, changes);
  const denial = paths.length > 0 ? await gate.denial(paths) : undefined;
  return drainer.transact(async (tx) => {
    if (!(await isStillQueued(tx, task))) return false;
    const refusal = await claimCarried(tx, await tx.task(task.id), paths, project.rules, bySymbol);
    if (refusal?.kind === "held")
      await tx.append(task.id, "task.returned", { kind: "not-granted", paths: refusal.paths });
    else if (refusal) await hold(tx, task, { kind: "scope-violation", undeclared: refusal.paths, outside: [] });
    else if (denial) await hold(tx, task, { kind: "check-denied", ...denial });
    if (merged.length + task.merged.length > 0) await tx.append(task.id, "merge.settled", { merged });
    return !refusal && !denial;
  });
}

/** Puts proposals on the tip one after another, one commit each. */
export async function integrate(batch: Batch, tasks: Task[]): Promise<Step[]> {
  const { project, drainer, tip } = batch;
  const steps: Step[] = [];
  for (const task of tasks) {
    project.signal.throwIfAborted();
    const onto: Candidate = steps.at(-1) ?? { ...tip, changed: [] };
    const proposal = task.proposal as Proposal;
    if (!(await obtain(project, task.id, proposal.commit))) {
      const { code, message, hints } = notPublished(task);
      await drainer.giveBack([task], { kind: "error", code, message, hints });
      continue;
    }
    const merge = await mergeProposal(project, proposal, onto);
    if (!merge.clean) {
      // What it conflicts with may never land, so it waits for the next batch, without blame.
      if (onto.commit === tip.commit) await drainer.giveBack([task], { kind: "conflict", accepted: tip.commit });
      continue;
    }
    const changes = await changesBetween(project.git, onto.tree, merge.tree);
    if (!(await admit(batch, task, changes, merge.merged))) continue;
    const own = changes.map(({ path }) => path);
    const commit =
      own.length > 0 ? await userCommit(project, merge.tree, [onto.commit], commitMessage(task)) : onto.commit;
    steps.push({ task, commit, tree: merge.tree, own, changed: [...new Set([...onto.changed, ...own])] });
  }
  return steps;
}
