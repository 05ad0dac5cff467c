// Keeps a child's pull request on its parent's branch, or on the target once the parent is merged. No push rewrites it.

import { plannedChecks } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import { type Host, openHost } from "../../forge/open.js";
import { pullBody, withOwnPart } from "../../forge/pull-text.js";
import { branchRef, pullRef } from "../../forge/remote.js";
import { mergeCommits } from "../../git/merge-tree.js";
import { type Commit, changesBetween, isAncestor, mergeBase, privateCommit, resolveCommit } from "../../git/objects.js";
import { userCommit } from "../../landing/commit.js";
import { onTarget } from "../../landing/target-settings.js";
import type { CheckResult } from "../../model/outcome.js";
import { runsInBackground } from "../../model/stack/facts.js";
import { ontoOf, pullBaseOf, stackedOn } from "../../model/stack/pulls.js";
import { hasEnded, isTaskBranch, type Task } from "../../model/task.js";
import type { OpenPull } from "../../model/task-state.js";
import { parentsOf } from "../../store/stacks.js";
import { judgeWork } from "../proposals/judge-work.js";
import { missingBranch, pushBranch, putOnBase, withTarget } from "../proposals/pull-branch.js";
import { syncStack } from "../tasks/pull-request.js";
import { type Pushed, takeBack } from "./take-back.js";

type Child = Task & { review: OpenPull };

/** Somebody may have merged newer commits of the parent into the branch, or rewritten it. */
async function readBranch({ repo }: Context, { remote }: Host, task: Child): Promise<Pushed & { isGone: boolean }> {
  const { git } = repo;
  const { review } = task;
  const parentRef = review.stackedOn && pullRef(review.stackedOn.number);
  const refs = [branchRef(review.branch), pullRef(review.number)];
  const tips = await remote.fetch([...refs, ...(parentRef ? [parentRef] : [])]);
  const [tip, last] = refs.map((ref) => tips.get(ref));
  const recorded = ontoOf(review);
  const found = tip ?? (last && (await isAncestor(git, review.head, last)) ? last : review.head);
  const hasRecorded = await isAncestor(git, recorded, found);
  // In a rewritten branch, copies of a released task's commits cannot be told from the child's own.
  const head = hasRecorded || !task.isBranchVoid ? found : review.head;
  const parentHead = parentRef && tips.get(parentRef);
  const shared = parentHead && (await mergeBase(git, head, parentHead));
  const isNewer = shared && head === found && (!hasRecorded || (await isAncestor(git, recorded, shared)));
  return { head: (await resolveCommit(git, head)) as Commit, onto: isNewer ? shared : recorded, isGone: !tip };
}

/** Returns undefined if the checks fail. They are run only in the background, where no command has to wait for them. */
async function checksOf(
  given: Context,
  task: Child,
  tree: string,
  parent: Commit,
  tip: Commit,
): Promise<CheckResult[] | undefined> {
  const { id, review } = task;
  if (tree === review.checkedTree) return review.checks;
  const ctx = await onTarget(given, task.target, tip.commit);
  const planned = await plannedChecks(ctx, tip.commit);
  const output = "Ambit merged newer work into the branch, and did not check the result";
  if (!runsInBackground(task))
    return planned.map(({ name, command }) => ({ name, command, status: "not-run", output }));
  const changed = (await changesBetween(ctx.repo.git, parent.tree, tree)).map(({ path }) => path);
  const work = { task: id, subject: "the merged tree", tree, changed, parent: parent.commit, baseline: parent.commit };
  const { kind, checks } = await judgeWork(ctx, planned, work, 2);
  return kind === "pass" ? checks : undefined;
}

/** Returns what has changed of the pull request, or undefined if the task must be looked at again. */
async function moveBranch(ctx: Context, host: Host, task: Child, open: Task[]): Promise<Partial<OpenPull> | undefined> {
  const { git } = ctx.repo;
  const { id, review, target } = task;
  const base = pullBaseOf(task, open);
  if (!task.isBranchVoid && (base.kind === "none" || review.mergedInto)) return {};
  const pushed = await readBranch(ctx, host, task);
  if (base.kind === "none" || task.isBranchVoid) return void (await takeBack(ctx, task, pushed));

  const { head } = pushed;
  const tips = await host.remote.fetch([branchRef(base.branch), branchRef(target)]);
  const [baseTip, tip] = await Promise.all(
    [base.branch, target].map((branch) => resolveCommit(git, tips.get(branchRef(branch)) ?? "")),
  );
  if (pushed.isGone || !baseTip || !tip)
    throw missingBranch(host, id, pushed.isGone ? review.branch : tip ? base.branch : target);

  // After a squash or a rebase, git cannot see by itself that the base has what the branch was built on.
  const joined = await privateCommit(git, baseTip.tree, [baseTip.commit, pushed.onto], "incoming");
  const hasBase = await isAncestor(git, baseTip.commit, head.commit);
  const merge = hasBase ? { clean: true, tree: head.tree } : await mergeCommits(git, head.commit, joined);
  if (!merge.clean) return void (await takeBack(ctx, task, pushed));

  // A push may dismiss approvals. After a merge commit the pull request shows only its own change without one.
  const needsMerge = !hasBase && !(base.kind === "target" && (await isAncestor(git, pushed.onto, tip.commit)));
  const commit = needsMerge
    ? await userCommit(ctx, merge.tree, [head.commit, baseTip.commit], `Merge ${base.branch} into ${review.branch}\n`)
    : head.commit;
  const onto = needsMerge || hasBase ? baseTip.commit : pushed.onto;
  let evidence: Pick<OpenPull, "checks" | "checkedTree"> = { checks: review.checks, checkedTree: review.checkedTree };
  let body: string | undefined;
  if (commit !== review.head) {
    const final = await withTarget(git, { commit, tree: needsMerge ? merge.tree : head.tree }, tip);
    const checks = await checksOf(ctx, task, final.tree, await withTarget(git, baseTip, tip), tip);
    if (!checks) return void (await takeBack(ctx, task, pushed));
    evidence = { checks, checkedTree: final.tree };
    body = pullBody(task, checks, final.commit === commit ? commit : `${commit} merged with ${tip.commit}`);
  }

  const now = await ctx.repo.store.task(id);
  const pull = await host.forge.pull(review.number);
  if (hasEnded(now) || now.isBranchVoid || (pull.state !== "open" && !review.isClosed)) return undefined;
  if (needsMerge && !(await pushBranch(ctx, host, id, review.branch, head.commit, commit))) return undefined;
  const description = body ? withOwnPart(pull.body, body) : pull.body;
  // A base that a person chose stays while the parent does. After that it may be Gitea's choice: the default branch.
  const hasSameParent = review.stackedOn?.branch === stackedOn(base)?.branch;
  const isChosen = hasSameParent && pull.state === "open" && !isTaskBranch(pull.base);
  const { number, url } = await putOnBase(host, pull, isChosen ? pull.base : base.branch, description);
  return { ...evidence, number, url, head: commit, onto, stackedOn: stackedOn(base), isClosed: false };
}

/** What a follow was worked out from. If that changes, the task is still behind. */
function stackOf({ parents = [], isBranchVoid, review }: Task): string {
  return JSON.stringify([parents.map(({ task }) => task), isBranchVoid, review?.isClosed]);
}

/** Brings the pull request of a task that is behind up to date. It can be done again after a kill at any point. */
export async function followPull(ctx: Context, { id }: Task): Promise<void> {
  const { store } = ctx.repo;
  const host = await openHost(ctx);
  await syncStack(ctx, host, id);
  const open = await store.openTasks();
  const task = open.find((it) => it.id === id);
  if (!task?.review) return;
  const { review } = task;
  const parents = (await parentsOf(store, task)).map((parent) => ({
    task: parent.id,
    commit: open.find((it) => it.id === parent.id)?.lent?.commit ?? "",
  }));
  const changes = await moveBranch(ctx, host, task as Child, open);
  if (!changes) return;
  await ctx.repo.transact(async (tx) => {
    const now = await tx.task(id);
    if (hasEnded(now) || now.review?.head !== review.head) return;
    const isDone = stackOf(now) === stackOf(task);
    await tx.append(id, "review.followed", {
      review: { ...review, ...changes },
      parents: isDone ? parents : undefined,
    });
  });
}
