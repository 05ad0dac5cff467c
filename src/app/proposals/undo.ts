import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { shorten, shortId } from "../../base/words.js";
import { isChangelog } from "../../conflicts/rules/changelog.js";
import { withoutEntries } from "../../conflicts/rules/changelog-undo.js";
import { commitProposal } from "../../conflicts/worktree/commit.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { mergeTrees } from "../../git/merge-tree.js";
import { type Commit, changesBetween, editTree, entryAt, privateCommit, resolveCommit } from "../../git/objects.js";
import { requireIdentity } from "../../git/repository.js";
import { readTextBlob, writeTextBlob } from "../../git/text.js";
import { symbolsOf } from "../../landing/carried.js";
import { publish } from "../../landing/proposals.js";
import type { TaskOutcome, TaskSummary } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import type { Task } from "../../model/task.js";
import { entriesFor } from "../../model/violation.js";
import { release } from "../../store/claims.js";
import { hasSymbols } from "../../symbols/languages.js";
import { decide, defaultLeaseMs } from "../claims/decide.js";
import { refusal } from "../claims/refusal.js";
import { findTask, requirePerson } from "../tasks/find.js";
import { ownCommits } from "../tasks/history/content.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import type { Presence } from "../tasks/history/replay.js";
import { taskOption } from "../tasks/options.js";
import { knownTipFor } from "../tasks/tip.js";
import { unchanged } from "./freeze.js";
import { land } from "./land.js";
import { noteBuiltOn } from "./stack-report.js";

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
        `${shortId(commit)}, which ${task.id} landed as, has no parent in this repository.`,
        byHand,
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

/**
 * Later entries stand right next to a task's entry in a changelog, so git cannot merge the entry's removal. For such a
 * file, this makes the revert a change to the target's own version.
 */
async function fittedToChangelogs(
  ctx: Context<"repo" | "settings">,
  task: Task,
  revert: { base: string; tree: string },
): Promise<{ base: string; tree: string }> {
  const { git } = ctx.repo;
  let { base, tree } = revert;
  const changelogs = (await changesBetween(git, tree, base)).filter(({ path }) => isChangelog(path));
  for (const { path, before, after } of changelogs) {
    const now = await entryAt(git, (await knownTipFor(ctx, task)).commit, path);
    if (!after || !now || now.id === after.id) continue;
    const [old, changed, latest] = await Promise.all(
      [before, after, now].map((it) => (it ? readTextBlob(git, it.id) : "")),
    );
    const text = old !== undefined && changed && latest ? withoutEntries(old, changed, latest) : undefined;
    if (text === undefined) continue;
    base = await privateCommit(git, await editTree(git, base, [{ path, entry: now }]), [base], `The latest ${path}`);
    tree = await editTree(git, tree, [{ path, entry: { ...now, id: await writeTextBlob(git, text) } }]);
  }
  return { base, tree };
}

function whyNothingToUndo({ id, target }: Task, presence: Presence | undefined): string {
  if (presence?.kind === "undone") return `${id} has been undone already, by ${presence.by}.`;
  if (presence?.kind === "reverted") return `${id} has been reverted already, by ${shortId(presence.commit)}.`;
  return `${id} ${presence ? `is no longer on ${target}` : "made no commit"}, so there is nothing to undo.`;
}

/** Reverts what one task landed. The revert is a new task, which is granted, merged and checked like any other. */
export async function undo(ctx: Context, request: OneTask): Promise<TaskOutcome & { children?: TaskSummary[] }> {
  requirePerson(ctx.caller, "undo a task");
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  const task = await findTask(ctx, request.task);
  const { id } = task;
  if (task.landings.length === 0)
    throw new UserError("not-landed", `${id} has not landed, so there is nothing to undo.`, [
      `To release it: ambit release ${id}`,
    ]);
  const presence = (await presencesOf(ctx, [task], "decision")).get(id);
  if (presence?.kind !== "present")
    return {
      ...(await unchanged(ctx.repo, id, whyNothingToUndo(task, presence))),
      task: await summarizeWith(ctx.repo.store, task, presence),
    };

  const children = await noteBuiltOn(ctx, task);
  return { ...(await landRevert(ctx, task, presence)), ...(children.length > 0 && { children }) };
}

async function landRevert(
  ctx: Context,
  task: Task,
  presence: Extract<Presence, { kind: "present" }>,
): Promise<TaskOutcome> {
  const { id, target } = task;
  const commits = await ownCommits(ctx.repo.git, ctx.settings.rules, task, presence.commits);
  if (commits.length === 0) {
    const squashed = shortId(presence.commits.at(-1) ?? target);
    throw new UserError(
      "cannot-undo",
      `${id} was squashed with other work into ${squashed}, and its own commit is gone.`,
      [`Take its part out by hand. To see the commit: git show ${squashed}`],
    );
  }
  const { base, tree } = await fittedToChangelogs(ctx, task, await revertedTree(ctx.repo, task, commits));
  const parts = await pMap(
    await changesBetween(ctx.repo.git, base, tree),
    async (change) => {
      const symbols = hasSymbols(change.path) ? await symbolsOf(ctx.repo, change) : undefined;
      return { path: change.path, symbols: symbols?.length ? symbols : undefined };
    },
    { concurrency: 4 },
  );
  const scope = entriesFor(parts);
  const intent = `Revert "${shorten((task.commitMessage?.text ?? task.intent).split("\n")[0] ?? "", 63)}"\n\nThis reverts ${id}, commit ${(presence.commits.length > 0 ? presence.commits : commits).join(", ")}.`;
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
