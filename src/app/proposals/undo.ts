import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { shorten, shortId } from "../../base/words.js";
import { commitProposal } from "../../conflicts/worktree/commit.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { mergeTrees } from "../../git/merge-tree.js";
import { type Commit, changesBetween, resolveCommit } from "../../git/objects.js";
import { requireIdentity } from "../../git/repository.js";
import { symbolsOf } from "../../landing/carried.js";
import { fetchLanded, publish } from "../../landing/proposals.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { landedCommits, type Task } from "../../model/task.js";
import { entriesFor } from "../../model/violation.js";
import { release } from "../../store/claims.js";
import { hasSymbols } from "../../symbols/languages.js";
import { decide, defaultLeaseMs } from "../claims/decide.js";
import { refusal } from "../claims/refusal.js";
import { findTask, requirePerson } from "../tasks/find.js";
import { taskOption } from "../tasks/options.js";
import { unchanged } from "./freeze.js";
import { land } from "./land.js";

/** Returns a tree that reverts these commits. Its base is the last of them. */
async function revertedTree(repo: Repo, task: Task, commits: string[]): Promise<{ base: string; tree: string }> {
  const { git } = repo;
  const byHand = [`Revert by hand: git revert ${commits.toReversed().map(shortId).join(" ")}`];
  let tree: string | undefined;
  for (const commit of commits.toReversed()) {
    const parent: Commit | undefined = await resolveCommit(git, `${commit}^`);
    if (!parent)
      throw new UserError(
        "cannot-undo",
        `${shortId(commit)}, which ${task.id} landed as, is no longer in this repository.`,
        ["Use git to revert the commit that replaced it."],
      );
    const merge =
      tree === undefined ? { clean: true, tree: parent.tree } : await mergeTrees(git, commit, tree, parent.tree);
    if (!merge.clean)
      throw new UserError(
        "cannot-undo",
        `${task.id} landed more than once, and other work between its commits conflicts with the revert.`,
        byHand,
      );
    tree = merge.tree;
  }
  return { base: commits.at(-1) as string, tree: tree as string };
}

/** Reverts what one task landed. The revert is a new task, which is granted, merged and checked like any other. */
export async function undo(ctx: Context, request: OneTask): Promise<TaskOutcome> {
  requirePerson(ctx.caller, "undo a task");
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  const task = await findTask(ctx, request.task);
  const { id, target } = task;
  if (task.undoneBy) return unchanged(ctx.repo, id, `${id} has been undone already, by ${task.undoneBy}.`);
  if (task.landings.length === 0)
    throw new UserError("not-landed", `${id} has not landed, so there is nothing to undo.`, [
      `To release it: ambit release ${id}`,
    ]);
  const commits = landedCommits(task);
  if (commits.length === 0) return unchanged(ctx.repo, id, `${id} made no commit, so there is nothing to undo.`);

  await fetchLanded(ctx, target, commits.at(-1) as string);
  const { base, tree } = await revertedTree(ctx.repo, task, commits);
  const parts = await pMap(
    await changesBetween(ctx.repo.git, base, tree),
    async (change) => {
      const symbols = hasSymbols(change.path) ? await symbolsOf(ctx.repo, change) : undefined;
      return { path: change.path, symbols: symbols?.length ? symbols : undefined };
    },
    { concurrency: 4 },
  );
  const scope = entriesFor(parts);
  const intent = `Revert "${shorten(task.intent.split("\n")[0] ?? "", 63)}"\n\nThis reverts ${id}, commit ${commits.join(", ")}.`;
  const wanted = {
    intent,
    holder: ctx.caller.actor.name,
    target,
    scope,
    land: task.land === "pr" ? ("pr" as const) : ("auto" as const),
    leaseMs: defaultLeaseMs,
    undoes: id,
  };
  const decision = await ctx.repo.transact(async (tx) => {
    const begun = (await tx.openTasks()).find(({ undoes }) => undoes === id);
    if (begun?.proposal) return { kind: "begun" as const, id: begun.id };
    if (begun) await release(tx, begun, "the undo was begun again");
    return decide(tx, wanted, ctx.settings.rules);
  });
  if (decision.kind === "refused")
    return refusal(ctx, `${id} cannot be undone now.`, scope, decision.found, [
      taskOption("undo", id, "Undo it once the paths are free"),
    ]);

  if (decision.kind === "accepted") {
    const proposal = { ...(await commitProposal(ctx.repo.git, decision.id, tree, base)), source: tree, undeclared: [] };
    await publish(ctx, decision.id, proposal.commit);
    await ctx.repo.transact(async (tx) => {
      await tx.append(decision.id, "scope.checked", { result: "pass", proposal, outside: [], unexcused: [] });
      await tx.append(decision.id, "task.unsupervised", {});
    });
  }
  return (await land(ctx, { tasks: [decision.id] })) as TaskOutcome;
}
