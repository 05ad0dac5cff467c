// `--land pr`: the task's work goes to a pull request instead of the queue.

import { isDeepStrictEqual } from "node:util";
import { hasCode } from "../../base/errors.js";
import { plannedChecks } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import { type Host, openHost } from "../../forge/open.js";
import { pullBody, pullTitle, withOwnPart } from "../../forge/pull-text.js";
import { branchRef } from "../../forge/remote.js";
import { mergeCommits } from "../../git/merge-tree.js";
import { type Commit, changesBetween, isAncestor, mergeBase, privateCommit, resolveCommit } from "../../git/objects.js";
import { buildCandidate, mergeWork } from "../../landing/candidate.js";
import { userCommit } from "../../landing/commit.js";
import { commitMessage } from "../../landing/message-text.js";
import { fetchProposal } from "../../landing/proposals.js";
import { onTarget } from "../../landing/target-settings.js";
import { untoldReleases } from "../../model/stack/facts.js";
import {
  canPushTo,
  type EarlierPush,
  needsNewPull,
  ontoOf,
  pullBaseOf,
  pushedBy,
  stackedOn,
} from "../../model/stack/pulls.js";
import type { TaskIn } from "../../model/task.js";
import { isTaskBranch, pullRequestBranch, type Task } from "../../model/task.js";
import type { Proposal, Verdict } from "../../model/task-state.js";
import { release, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { finishPullRequest, syncStack } from "../tasks/pull-request.js";
import { judgeWork } from "./judge-work.js";
import { findPull, missingBranch, pushBranch, putOnBase, withTarget } from "./pull-branch.js";

class Submission {
  private readonly ctx: Context<"repo" | "settings" | "output" | "signal">;
  private readonly host: Host;
  private readonly task: TaskIn<"proposed">;
  private readonly proposal: Proposal;
  private readonly branch: string;

  constructor(ctx: Context<"repo" | "settings" | "output" | "signal">, host: Host, task: TaskIn<"proposed">) {
    this.ctx = ctx;
    this.host = host;
    this.task = task;
    this.proposal = task.proposal;
    this.branch = pullRequestBranch(task);
  }

  /** Runs `work` only if the task is still waiting with this proposal, and still holds its paths. */
  private whileDue<T>(work: (tx: Transaction, task: Task) => Promise<T>): Promise<T | undefined> {
    const { id } = this.task;
    return this.ctx.repo.transact(async (tx) => {
      const task = await tx.task(id);
      if (!isDue(task) || task.proposal.commit !== this.proposal.commit) return undefined;
      if ((await renewClaim(tx, id, this.ctx.settings.rules)).length === 0) return work(tx, await tx.task(id));
      return void (await tx.append(id, "task.returned", { kind: "lease-lost" }));
    });
  }

  private returnTask(verdict: Verdict): Promise<void> {
    return this.whileDue((tx) => tx.append(this.task.id, "task.returned", verdict));
  }

  private async commitAt(id: string): Promise<Commit> {
    return (await resolveCommit(this.ctx.repo.git, id)) as Commit;
  }

  /** The next try pushes to a new branch. */
  private async dropBranch(id: string, why?: string): Promise<void> {
    const { forge } = this.host;
    const pull = await findPull(this.host, this.branch);
    await this.whileDue((tx) => tx.append(id, "branch.dropped", {}));
    if (!pull) return;
    await forge.closePull(pull.number);
    if (why) await forge.addComment(pull.number, why);
  }

  /**
   * Puts a whole change on a branch that has an earlier version of it, and keeps what others have pushed since. Returns
   * undefined if that conflicts.
   */
  private async replaceEarlier(
    { head: earlier }: EarlierPush,
    head: Commit,
    onto: Commit,
    { tree, message }: { tree: string; message?: string },
  ): Promise<Commit | undefined> {
    const { git } = this.ctx.repo;
    const replaced = await privateCommit(git, tree, [earlier, onto.commit], "current");
    const merge = head.commit === earlier ? { clean: true, tree } : await mergeCommits(git, replaced, head.commit);
    if (!merge.clean) return undefined;
    const hasBase = await isAncestor(git, onto.commit, head.commit);
    if (hasBase && merge.tree === head.tree) return head;
    const parents = hasBase ? [head.commit] : [head.commit, onto.commit];
    const commit = await userCommit(this.ctx, merge.tree, parents, message ?? commitMessage(this.task));
    return { commit, tree: merge.tree };
  }

  /** Tries once. The task stays due only if somebody else has pushed to the branch, or it needs another branch. */
  async run(): Promise<void> {
    const { host, task, branch } = this;
    const { git, store } = this.ctx.repo;
    const { id, review } = task;
    const base = pullBaseOf(task, task.parents?.length ? await store.openTasks() : []);
    if (base.kind === "none" || !canPushTo(task, base)) return this.returnTask({ kind: "awaits-parent" });
    if (task.isBranchVoid) return this.dropBranch(id);
    const known = pushedBy(task)?.number;
    const before = known === undefined ? undefined : await host.forge.pull(known);
    if (before && before.state !== "open") return finishPullRequest(this.ctx, host, task, before);

    const target = review && before && !(task.parents && isTaskBranch(before.base)) ? before.base : task.target;
    const into = base.kind === "parent" ? base.branch : target;
    const commits = await host.remote.fetch([target, into, branch].map(branchRef));
    const [targetTip, intoTip, head] = [target, into, branch].map((name) => commits.get(branchRef(name)));
    if (!targetTip || !intoTip || (review && !head))
      throw missingBranch(host, id, targetTip ? (intoTip ? branch : into) : target);
    const [tip, baseTip] = await Promise.all([this.commitAt(targetTip), this.commitAt(intoTip)]);
    const earlier = head ? task.earlierPush : undefined;
    const onto = head && !earlier ? await this.commitAt(head) : baseTip;
    const mergedInto = await withTarget(git, baseTip, tip);
    const ctx = await onTarget(this.ctx, target, tip.commit);
    const planned = await plannedChecks(ctx, tip.commit);
    const built = await buildCandidate(ctx, {
      task,
      onto,
      mergedInto,
      checks: planned,
      tip: tip.commit,
      checksUnchanged: head !== undefined,
      whileDue: (work) => this.whileDue(work),
    });
    if (built.kind === "conflict") return this.returnTask({ kind: "conflict", accepted: onto.commit });
    if (built.kind === "refused") return;
    if (built.changes.length === 0 && (!head || earlier))
      return this.whileDue((tx, now) => release(tx, now, `${into} has all that it changed`));

    const pushed = earlier
      ? await this.replaceEarlier(earlier, await this.commitAt(head as string), onto, built)
      : built;
    if (!pushed)
      return this.dropBranch(
        id,
        "Ambit closed this, because its newest commits conflict with the task's own update. The branch is kept, and the task goes on in a new pull request without those commits.",
      );
    const { commit } = pushed;
    const whole = { base: onto.commit, tree: pushed.tree };
    const { checked } = (pushed.tree !== built.tree && (await mergeWork(ctx, whole, { onto, mergedInto }))) || built;
    const { tree, changed, parent: on } = checked;
    const work = { task: id, subject: "the merged tree", tree, changed, parent: on.commit, baseline: on.commit };
    const { kind, checks } = await judgeWork(ctx, planned, { ...work, repairOf: task.repairOf }, 2);
    if (kind !== "pass")
      return this.returnTask(
        kind === "fail" ? { kind: "check-failed", checks, tree } : { kind, checks, tip: on.commit },
      );

    const current = await this.whileDue(async (tx, now) => {
      // A parent may have ended or lost its branch while the checks ran.
      const baseNow = now.parents ? pullBaseOf(now, await tx.openTasks()) : base;
      if (!isDeepStrictEqual(baseNow, base) || now.isBranchVoid) return undefined;
      // After a kill, the next try must know that this branch has the commits of a parent.
      if (!head && base.kind === "parent") await tx.append(id, "branch.started", { branch, head: commit });
      return now;
    });
    if (!current || !(await pushBranch(ctx, host, id, branch, head, commit))) return;

    const others = on.commit === mergedInto.commit ? [...new Set([intoTip, targetTip])].join(" and ") : "";
    const body = pullBody(current, checks, others ? `${commit} merged with ${others}` : commit);
    const found = before
      ? await host.forge.pull(before.number)
      : head
        ? await findPull(host, branch, commit === head && !earlier)
        : undefined;
    // The pull request ended before the push, so the next try opens a new pull request for the work.
    if (before && found && found.state !== "open") return finishPullRequest(ctx, host, task, found);
    // A task that only adds to its pull request leaves the base to its next follow.
    if (found?.state === "open")
      await putOnBase(host, found, review || !task.parents ? found.base : into, withOwnPart(found.body, body));
    const { number, url } =
      found ??
      (await host.forge.createPull({
        branch,
        base: into,
        title: pullTitle(built.message ?? commitMessage(task)),
        body,
      }));
    const stacked = review ? review.stackedOn : stackedOn(base);
    const shared = review && stacked ? ontoOf(review) : await mergeBase(git, commit, baseTip.commit);
    const own = await changesBetween(git, this.proposal.base, this.proposal.tree);
    await ctx.repo.transact(async (tx) => {
      const now = await tx.task(id);
      if (now.phase !== "proposed" || now.proposal.commit !== this.proposal.commit)
        return ctx.output.note(`${url} is open, though ${id} has changed since.`);
      await tx.append(id, "review.submitted", {
        number,
        url,
        branch,
        head: commit,
        checks,
        paths: [...new Set([...(review?.paths ?? []), ...own.map(({ path }) => path)])],
        checkedTree: tree,
        checkedOn: review?.checkedOn ?? (head && !earlier ? this.proposal.base : tip.commit),
        onto: shared,
        stackedOn: stacked,
        source: this.proposal.source,
      });
    });
    if (found) await finishPullRequest(ctx, host, await ctx.repo.store.task(id), found);
  }
}

function isDue(task: Task): task is TaskIn<"proposed"> {
  if (untoldReleases(task).length > 0 || (needsNewPull(task) && task.isBehind)) return false;
  return task.phase === "proposed" && !task.verdict && !task.stopped;
}

/** Checks a proposal and pushes it to its pull request. On failure it records a verdict, as the queue does. */
export async function submit(ctx: Context<"repo" | "settings" | "output" | "signal">, id: string): Promise<void> {
  try {
    for (let task = await ctx.repo.store.task(id); isDue(task); task = await ctx.repo.store.task(id)) {
      ctx.signal.throwIfAborted();
      await fetchProposal(ctx, task);
      const host = await openHost(ctx);
      if (task.parents) await syncStack(ctx, host, id);
      const now = await ctx.repo.store.task(id);
      if (isDue(now)) await new Submission(ctx, host, now).run();
    }
  } catch (error) {
    if (!hasCode(error) || ctx.signal.aborted) throw error;
    const { code, message, hints } = error;
    await ctx.repo.transact(async (tx) => {
      if (isDue(await tx.task(id))) await tx.append(id, "task.returned", { kind: "error", code, message, hints });
    });
  }
}
