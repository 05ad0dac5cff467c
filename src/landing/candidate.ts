// Builds the tree to check from a task's work. The queue, pull requests and `ambit check` all use this module.

import { listSome } from "../base/words.js";
import type { Check } from "../checks/check.js";
import { applicableChecks, firstDenied } from "../checks/plan.js";
import { mergeProposal } from "../conflicts/worktree/merge.js";
import type { Context } from "../context/context.js";
import { mergeCommits } from "../git/merge-tree.js";
import type { Change, Commit } from "../git/objects.js";
import { changesBetween, privateCommit } from "../git/objects.js";
import type { Question } from "../model/cards/card.js";
import type { MechanicalMerge } from "../model/outcome.js";
import type { Task, TaskIn } from "../model/task.js";
import type { Proposal } from "../model/task-state.js";
import { fileCard, holdForPerson } from "../store/cards.js";
import type { Transaction } from "../store/transaction.js";
import { carriedSymbols, claimCarried, guessedRenames } from "./carried.js";
import { finalMessage, userCommit } from "./commit.js";
import { withdrawnWorkIn } from "./withdrawn-work.js";

type Work = Pick<Proposal, "base" | "tree"> & { commit?: string };

/** What a task's work is merged onto. */
interface Destination {
  /** The commit to merge onto. `changed` lists the paths that earlier tasks in the batch changed. */
  onto: Commit & { changed?: string[] };
  /** The target's tip, if `onto` is the head of a pull request that will be merged into it. */
  mergedInto?: Commit;
}

interface MergedWork {
  /** The merged tree, its changes from `onto`, and the conflicts that were merged by rule. */
  tree: string;
  changes: Change[];
  merged: MechanicalMerge[];
  /** The tree to check, and the paths where it differs from the target. A pull request is checked as if merged. */
  checked: { tree: string; changed: string[]; parent: Commit };
}

function pathsOf(changes: Change[]): string[] {
  return changes.map(({ path }) => path);
}

/** Returns undefined if the work conflicts with `onto`. */
export async function mergeWork(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  work: Work,
  { onto, mergedInto }: Destination,
): Promise<MergedWork | undefined> {
  const { git } = ctx.repo;
  const { clean, tree, merged } = await mergeProposal(ctx, work, onto);
  if (!clean) return undefined;
  const changes = await changesBetween(git, onto.commit, tree);

  if (mergedInto && mergedInto.commit !== onto.commit) {
    const final = await mergeCommits(git, await privateCommit(git, tree, [onto.commit], "current"), mergedInto.commit);
    if (final.clean) {
      const changed = pathsOf(await changesBetween(git, mergedInto.tree, final.tree));
      return { tree, changes, merged, checked: { tree: final.tree, changed, parent: mergedInto } };
    }
    // The pull request's conflict card handles this conflict.
    ctx.output.note("The pull request conflicts with its target, so it was checked without merging.");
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
  /** Runs `work` in a transaction, unless the task's state has changed since it was read. */
  whileDue(work: (tx: Transaction, task: Task) => Promise<boolean>): Promise<boolean | undefined>;
}

/** Returns whether the task may write these paths and run their checks. If not, gives it a verdict or a card. */
async function admit(
  ctx: Context<"repo" | "settings" | "output">,
  request: CandidateRequest,
  { changes, merged, checked }: MergedWork,
): Promise<boolean> {
  const { task, checks, tip, checksUnchanged, whileDue } = request;
  const { id } = task;
  const bySymbol = await carriedSymbols(ctx, task, changes);
  const willRun =
    changes.length > 0 || checksUnchanged ? await applicableChecks(ctx, checks, tip, checked.changed) : [];
  const denial = firstDenied(willRun, ctx.settings.config.deny);

  const guessed = await guessedRenames(ctx, task, request.onto.tree, pathsOf(changes));
  if (guessed.length > 0)
    ctx.output.note(
      `The target renamed files that were the same, so git only guesses that the edit of ${id} belongs in ${listSome(guessed)}.`,
    );

  const concerns = await withdrawnWorkIn(ctx, task, request.onto.tree, changes);
  const isAdmitted = await whileDue(async (tx, now) => {
    const refusal =
      guessed.length > 0
        ? { kind: "guessed", paths: guessed }
        : await claimCarried(tx, now, pathsOf(changes), ctx.settings.rules, bySymbol);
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
    return !question && !(await holdForPerson(tx, id, concerns));
  });
  return isAdmitted ?? false;
}

export type BuildResult =
  | { kind: "conflict" }
  /** The task's state has changed, or the task was given a verdict or a card. */
  | { kind: "refused" }
  /** `commit` is `onto` itself if the task changes nothing there. */
  | ({ kind: "built"; commit: string; message?: string } & MergedWork);

/** Merges a task's proposal, checks the result against its claim and `[permissions]`, and commits it as the user. */
export async function buildCandidate(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  request: CandidateRequest,
): Promise<BuildResult> {
  const { task, onto } = request;
  const work = await mergeWork(ctx, task.proposal, request);
  if (!work) return { kind: "conflict" };
  if (!(await admit(ctx, request, work))) return { kind: "refused" };
  if (work.changes.length === 0) return { kind: "built", commit: onto.commit, ...work };
  const message = await finalMessage(ctx, task, request.tip);
  if ("rejection" in message) {
    await request.whileDue(async (tx) => {
      await tx.append(task.id, "task.returned", { kind: "check-failed", checks: [message.rejection] });
      return false;
    });
    return { kind: "refused" };
  }
  const staged = request.checks.find(({ stagedFor }) => stagedFor);
  const wish = { tree: work.tree, parent: onto.commit, message: message.text };
  const commit = staged?.stagedFor
    ? await (await import("./staged-commit.js")).stagedCommit(ctx, staged, staged.stagedFor, wish)
    : await userCommit(ctx, work.tree, [onto.commit], message.text);
  return { kind: "built", commit, message: message.text, ...work };
}
