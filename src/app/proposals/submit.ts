// `--land pr`: the task's work goes to a pull request instead of the queue.

import { hasCode, UserError } from "../../base/errors.js";
import { checksFor } from "../../checks/plan.js";
import type { Context } from "../../context/context.js";
import type { Pull } from "../../forge/forge.js";
import { type Host, openHost } from "../../forge/open.js";
import { pullBody, pullTitle, withOwnPart } from "../../forge/pull-text.js";
import { branchRef } from "../../forge/remote.js";
import { type Commit, changesBetween, resolveCommit } from "../../git/objects.js";
import { buildCandidate } from "../../landing/candidate.js";
import { commitMessage } from "../../landing/message-text.js";
import { fetchProposal } from "../../landing/proposals.js";
import { onTarget } from "../../landing/target-settings.js";
import type { TaskIn } from "../../model/task.js";
import { pullRequestBranch, type Task } from "../../model/task.js";
import type { Proposal, Verdict } from "../../model/task-state.js";
import { release, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { finishPullRequest } from "../tasks/pull-request.js";
import { judgeWork } from "./judge-work.js";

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

  /** Finds the branch's pull request, so that a retry does not open a second one. */
  private async findPull(includeEnded: boolean): Promise<Pull | undefined> {
    const { forge } = this.host;
    const isOwn = ({ branch, from }: Pull) => from === "here" && branch === this.branch;
    return (await forge.openPulls()).find(isOwn) ?? (includeEnded ? (await forge.endedPulls()).find(isOwn) : undefined);
  }

  /** Tries once. The task stays unchanged only if somebody else has pushed to the branch in the meantime. */
  async run(): Promise<void> {
    const { host, task, branch } = this;
    const { git } = this.ctx.repo;
    const { id, review } = task;
    const before = review && (await host.forge.pull(review.number));
    if (before && before.state !== "open") return finishPullRequest(this.ctx, host, task, before);

    const target = before?.base ?? task.target;
    const commits = await host.remote.fetch([branchRef(target), branchRef(branch)]);
    const [targetTip, head] = [commits.get(branchRef(target)), commits.get(branchRef(branch))];
    if (!targetTip || (review && !head)) {
      throw new UserError(
        "no-target",
        `${host.site.remote} no longer has the branch ${targetTip ? branch : target}, and Ambit does not recreate it.`,
        [`Restore it there, or release the task: ambit release ${id}`],
      );
    }
    const tip = await this.commitAt(targetTip);
    const onto = head ? await this.commitAt(head) : tip;
    const ctx = await onTarget(this.ctx, target, tip.commit);
    const planned = await checksFor(ctx, tip.commit);
    const built = await buildCandidate(ctx, {
      task,
      onto,
      mergedInto: tip,
      checks: planned,
      tip: tip.commit,
      checksUnchanged: head !== undefined,
      whileDue: (work) => this.whileDue(work),
    });
    if (built.kind === "conflict") return this.returnTask({ kind: "conflict", accepted: onto.commit });
    if (built.kind === "refused") return;
    if (built.changes.length === 0 && !head)
      return this.whileDue((tx, now) => release(tx, now, `${target} has all that it changed`));

    const { commit } = built;
    const { tree, changed, parent: on } = built.checked;
    const work = { task: id, subject: "the merged tree", tree, changed, parent: on.commit, baseline: on.commit };
    const { kind, checks } = await judgeWork(ctx, planned, work, 2);
    if (kind !== "pass")
      return this.returnTask(kind === "fail" ? { kind: "check-failed", checks } : { kind, checks, tip: on.commit });

    const current = await this.whileDue(async (_, now) => now);
    if (!current) return;
    ctx.output.progress({ kind: "step", task: id, text: `Pushing ${branch}` });
    const push = await host.remote.push(branch, head, commit);
    if (push.kind === "stale") return;
    if (push.kind === "refused") {
      throw new UserError("push-refused", `The push of ${branch} to ${host.site.remote} was refused: ${push.reason}`, [
        "Fix that, or ask for permission to push the branch.",
      ]);
    }

    const body = pullBody(current, checks, on.commit === tip.commit ? `${commit} merged with ${tip.commit}` : commit);
    const found = review
      ? await host.forge.pull(review.number)
      : head
        ? await this.findPull(commit === head)
        : undefined;
    // The pull request ended before the push, so the next try opens a new pull request for the work.
    if (review && found && found.state !== "open") return finishPullRequest(ctx, host, task, found);
    if (found) await host.forge.describePull(found.number, withOwnPart(found.body, body));
    const { number, url } =
      found ??
      (await host.forge.createPull({
        branch,
        base: target,
        title: pullTitle(built.message ?? commitMessage(task)),
        body,
      }));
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
        checkedOn: review?.checkedOn ?? (head ? this.proposal.base : tip.commit),
        source: this.proposal.source,
      });
    });
    if (found) await finishPullRequest(ctx, host, await ctx.repo.store.task(id), found);
  }
}

function isDue(task: Task): task is TaskIn<"proposed"> {
  return task.phase === "proposed" && !task.verdict && !task.stopped;
}

/** Checks a proposal and pushes it to its pull request. On failure it records a verdict, as the queue does. */
export async function submit(ctx: Context<"repo" | "settings" | "output" | "signal">, id: string): Promise<void> {
  try {
    for (let task = await ctx.repo.store.task(id); isDue(task); task = await ctx.repo.store.task(id)) {
      ctx.signal.throwIfAborted();
      await fetchProposal(ctx, task);
      await new Submission(ctx, await openHost(ctx), task).run();
    }
  } catch (error) {
    if (!hasCode(error) || ctx.signal.aborted) throw error;
    const { code, message, hints } = error;
    await ctx.repo.transact(async (tx) => {
      if (isDue(await tx.task(id))) await tx.append(id, "task.returned", { kind: "error", code, message, hints });
    });
  }
}
