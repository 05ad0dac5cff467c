// The one way from a task's work to a tree to check, for the queue, for pull requests and for `ambit check`.

import type { Check } from "../checks/check.js";
import { applicableChecks, firstDenied } from "../checks/plan.js";
import { mergeProposal } from "../conflicts/worktree/merge.js";
import type { Project } from "../context/project.js";
import { mergeCommits } from "../git/merge-tree.js";
import type { Change, Commit } from "../git/objects.js";
import { changesBetween, privateCommit } from "../git/objects.js";
import type { Question } from "../model/card.js";
import type { MechanicalMerge } from "../model/outcome.js";
import type { Task, TaskIn } from "../model/task.js";
import type { Proposal } from "../model/task-state.js";
import { fileCard } from "../store/cards.js";
import type { Transaction } from "../store/transaction.js";
import { carriedSymbols, claimCarried } from "./carried.js";
import { commitMessage, userCommit } from "./commit.js";

type Work = Pick<Proposal, "base" | "tree"> & { commit?: string };

/** Where work is to go. */
interface Destination {
  /** The commit that it goes on top of. `changed` is what the earlier tasks of its batch have changed. */
  onto: Commit & { changed?: string[] };
  /** The target's tip, if `onto` is the head of a pull request that will be merged into it. */
  mergedInto?: Commit;
}

interface MergedWork {
  /** The tree that follows `onto`, how it differs from that, and what was merged by rule to make it. */
  tree: string;
  changes: Change[];
  merged: MechanicalMerge[];
  /** The tree to check, and the paths in which it differs from the target. For a pull request it is as merged. */
  checked: { tree: string; changed: string[]; parent: Commit };
}

function pathsOf(changes: Change[]): string[] {
  return changes.map(({ path }) => path);
}

/** Undefined if the work conflicts with `onto`. */
export async function mergeWork(
  project: Project,
  work: Work,
  { onto, mergedInto }: Destination,
): Promise<MergedWork | undefined> {
  const { git } = project;
  const { clean, tree, merged } = await mergeProposal(project, work, onto);
  if (!clean) return undefined;
  const changes = await changesBetween(git, onto.tree, tree);

  if (mergedInto && mergedInto.commit !== onto.commit) {
    const final = await mergeCommits(git, await privateCommit(git, tree, [onto.commit], "current"), mergedInto.commit);
    if (final.clean) {
      const changed = pathsOf(await changesBetween(git, mergedInto.tree, final.tree));
      return { tree, changes, merged, checked: { tree: final.tree, changed, parent: mergedInto } };
    }
    // That conflict is work for the pull request's card.
    project.note("The pull request conflicts with its base, so it was checked by itself.");
  }
  const changed = [...new Set([...(onto.changed ?? []), ...pathsOf(changes)])];
  return { tree, changes, merged, checked: { tree, changed, parent: onto } };
}

interface CandidateRequest extends Destination {
  task: TaskIn<"landing" | "proposed">;
  checks: Check[];
  /** The commit that the checks were read from. */
  tip: string;
  /** Whether the checks will run even if the task adds nothing to `onto`. */
  checksUnchanged: boolean;
  /** Runs `work` in a transaction, unless the task has moved on since it was read. */
  whileDue(work: (tx: Transaction, task: Task) => Promise<boolean>): Promise<boolean | undefined>;
}

/** Whether the task may write these paths and be checked on them. If not, it has a verdict or a card now. */
async function admit(
  project: Project,
  request: CandidateRequest,
  { changes, merged, checked }: MergedWork,
): Promise<boolean> {
  const { task, checks, tip, checksUnchanged, whileDue } = request;
  const { id } = task;
  const bySymbol = await carriedSymbols(project, task, changes);
  const willRun =
    changes.length > 0 || checksUnchanged ? await applicableChecks(project, checks, tip, checked.changed) : [];
  const denial = firstDenied(willRun, project.config.deny);

  const isAdmitted = await whileDue(async (tx, now) => {
    const refusal = await claimCarried(tx, now, pathsOf(changes), project.rules, bySymbol);
    const question: Question | undefined = refusal
      ? { kind: "scope-violation", undeclared: refusal.paths, outside: [] }
      : denial && { kind: "check-denied", ...denial };
    if (refusal?.kind === "held") {
      await tx.append(id, "task.returned", { kind: "not-granted", paths: refusal.paths });
    } else if (question) {
      if (now.phase === "landing") await tx.append(id, "task.returned", { kind: "withdrawn" });
      await fileCard(tx, id, question);
    }
    if (merged.length + now.merged.length > 0) await tx.append(id, "merge.settled", { merged });
    return !question;
  });
  return isAdmitted ?? false;
}

export type Built =
  | { kind: "conflict" }
  /** The task has moved on, or has been given a verdict or a card. */
  | { kind: "refused" }
  /** `commit` is `onto` itself if the task changes nothing there. */
  | ({ kind: "built"; commit: string } & MergedWork);

/** Merges a task's proposal, holds the result against its claim and `[permissions]`, and commits it as the user. */
export async function buildCandidate(project: Project, request: CandidateRequest): Promise<Built> {
  const { task, onto } = request;
  const work = await mergeWork(project, task.proposal, request);
  if (!work) return { kind: "conflict" };
  if (!(await admit(project, request, work))) return { kind: "refused" };
  const commit =
    work.changes.length > 0 ? await userCommit(project, work.tree, [onto.commit], commitMessage(task)) : onto.commit;
  return { kind: "built", commit, ...work };
}
