// `--land pr`: the task's work goes to a pull request instead of the queue.

import { hasCode, UserError } from "../../base/errors.js";
import { Gate } from "../../checks/gate.js";
import { checksFor } from "../../checks/plan.js";
import { checking } from "../../checks/suite.js";
import { mergeProposal } from "../../conflicts/worktree/merge.js";
import type { Project } from "../../context/project.js";
import type { Pull } from "../../forge/forge.js";
import { type Host, openHost } from "../../forge/open.js";
import { pullBody, pullTitle, withOwnPart } from "../../forge/pull-text.js";
import { branchRef } from "../../forge/remote.js";
import { type Commit, changesBetween, privateCommit, resolveCommit } from "../../git/objects.js";
import { carriedSymbols, claimCarried } from "../../landing/carried.js";
import { commitMessage, userCommit } from "../../landing/commit.js";
import { obtainProposal } from "../../landing/proposals.js";
import type { Question } from "../../model/card.js";
import { type Proposal, reviewBranch, type Task, type Verdict } from "../../model/task.js";
import { fileCard } from "../../store/cards.js";
import { release, tend } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { endReview } from "../tasks/pull-request.js";
import { onceMerged } from "./pull-candidate.js";

class Submission {
  private readonly project: Project;
  private readonly host: Host;
  private readonly task: Task;
  private readonly proposal: Proposal;
  private readonly branch: string;

  constructor(project: Project, host: Host, task: Task) {
    this.project = project;
    this.host = host;
    this.task = task;
    this.proposal = task.proposal as Proposal;
    this.branch = reviewBranch(task);
  }

  /** Does `work` only while the task still waits with this proposal, and holds its paths. */
  private whileDue<T>(work: (tx: Transaction, task: Task) => Promise<T>): Promise<T | undefined> {
    const { id } = this.task;
    return this.project.transact(async (tx) => {
      const task = await tx.task(id);
      if (!isDue(task) || task.proposal?.commit !== this.proposal.commit) return undefined;
      if ((await tend(tx, id, this.project.rules)).length === 0) return work(tx, await tx.task(id));
      return void (await tx.append(id, "task.returned", { kind: "lease-lost" }));
    });
  }

  private giveBack(verdict: Verdict): Promise<void> {
    return this.whileDue((tx) => tx.append(this.task.id, "task.returned", verdict));
  }

  private async commitAt(id: string): Promise<Commit> {
    return (await resolveCommit(this.project.git, id)) as Commit;
  }

  /** The branch's pull request. Looking first is what keeps a second try from opening a second one. */
  private async findPull(evenEnded: boolean): Promise<Pull | undefined> {
    const { forge } = this.host;
    const isOwn = ({ branch, from }: Pull) => from === "here" && branch === this.branch;
    return (await forge.openPulls()).find(isOwn) ?? (evenEnded ? (await forge.endedPulls()).find(isOwn) : undefined);
  }

  /** One try. It leaves the task as it was only if somebody else has pushed to the branch meanwhile. */
  async run(): Promise<void> {
    const { project, host, task, branch } = this;
    const { git } = project;
    const { id, review } = task;
    const before = review && (await host.forge.pull(review.number));
    if (before && before.state !== "open") return endReview(project, host, task, before);

    const target = before?.base ?? task.target;
    const commits = await host.remote.fetch([branchRef(target), branchRef(branch)]);
    const [base, head] = [commits.get(branchRef(target)), commits.get(branchRef(branch))];
    if (!base || (review && !head)) {
      throw new UserError(
        "no-target",
        `${host.site.remote} no longer has the branch ${base ? branch : target}, and Ambit does not put it back.`,
        [`Restore it there, or give the task up: ambit release ${id}`],
      );
    }
    const tip = await this.commitAt(base);
    const onto = head ? await this.commitAt(head) : tip;
    const merge = await mergeProposal(project, this.proposal, onto);
    if (!merge.clean) return this.giveBack({ kind: "conflict", accepted: onto.commit });

    const changes = await changesBetween(git, onto.tree, merge.tree);
    if (changes.length === 0 && !head)
      return this.whileDue((tx, now) => release(tx, now, `${target} has all that it changed`));
    const commit =
      changes.length > 0 ? await userCommit(project, merge.tree, [onto.commit], commitMessage(task)) : onto.commit;

    const { tree, on } = await onceMerged(project, onto, merge.tree, tip);
    const changed = (await changesBetween(git, on.tree, tree)).map(({ path }) => path);
    const gate = new Gate(project, on, await checksFor(project, tip.commit), {
      started: async (name, _, occasion) =>
        project.progress({ kind: "step", task: id, text: checking("the merged tree", name, occasion) }),
      finished: (evidence) => project.transact((tx) => tx.append(id, "check.finished", evidence)),
    });

    const [bySymbol, denial] = [await carriedSymbols(project, task, changes), await gate.denial(changed)];
    const isAdmitted = await this.whileDue(async (tx, now) => {
      const refusal = await claimCarried(
        tx,
        now,
        changes.map(({ path }) => path),
        project.rules,
        bySymbol,
      );
      const question: Question | undefined = refusal
        ? { kind: "scope-violation", undeclared: refusal.paths, outside: [] }
        : denial && { kind: "check-denied", ...denial };
      if (refusal?.kind === "held") await tx.append(id, "task.returned", { kind: "not-granted", paths: refusal.paths });
      else if (question) await fileCard(tx, id, question);
      if (merge.merged.length + now.merged.length > 0) await tx.append(id, "merge.settled", { merged: merge.merged });
      return !question;
    });
    if (!isAdmitted) return;

    const candidate = { tree, changed, commit: await privateCommit(git, tree, [on.commit], `Check of ${id}`) };
    const { kind, checks } = await gate.judge(candidate, 2);
    if (kind !== "pass")
      return this.giveBack(kind === "fail" ? { kind: "check-failed", checks } : { kind, checks, tip: on.commit });

    const current = await this.whileDue(async (_, now) => now);
    if (!current) return;
    project.progress({ kind: "step", task: id, text: `Pushing ${branch}` });
    const push = await host.remote.push(branch, head, commit);
    if (push.kind === "stale") return;
    if (push.kind === "refused") {
      throw new UserError("push-refused", `The push of ${branch} to ${host.site.remote} was refused: ${push.reason}`, [
        "Put that right, or ask for leave to push the branch.",
      ]);
    }

    const body = pullBody(current, checks, on === tip ? `${commit} merged with ${tip.commit}` : commit);
    const found = review
      ? await host.forge.pull(review.number)
      : head
        ? await this.findPull(commit === head)
        : undefined;
    // The commit came too late for it, so the next try finds the work a new one.
    if (review && found && found.state !== "open") return endReview(project, host, task, found);
    if (found) await host.forge.describePull(found.number, withOwnPart(found.body, body));
    const { number, url } =
      found ?? (await host.forge.createPull({ branch, base: target, title: pullTitle(commitMessage(task)), body }));
    const own = await changesBetween(git, this.proposal.base, this.proposal.tree);
    await project.transact(async (tx) => {
      const now = await tx.task(id);
      if (now.phase !== "proposed" || now.proposal?.commit !== this.proposal.commit)
        return project.note(`${url} is open, though ${id} has gone on since.`);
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
    if (found) await endReview(project, host, await project.store.task(id), found);
  }
}

function isDue({ phase, verdict, stopped }: Task): boolean {
  return phase === "proposed" && !verdict && !stopped;
}

/** Checks a proposal and pushes it to its pull request. Like the queue, it leaves a verdict if it does not get there. */
export async function submit(project: Project, id: string): Promise<void> {
  try {
    for (let task = await project.store.task(id); isDue(task); task = await project.store.task(id)) {
      project.signal.throwIfAborted();
      await obtainProposal(project, task);
      await new Submission(project, await openHost(project), task).run();
    }
  } catch (error) {
    if (!hasCode(error) || project.signal.aborted) throw error;
    const { code, message, hints } = error;
    await project.transact(async (tx) => {
      if (isDue(await tx.task(id))) await tx.append(id, "task.returned", { kind: "error", code, message, hints });
    });
  }
}
