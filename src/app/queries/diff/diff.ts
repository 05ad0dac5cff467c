import { listSome } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import type { Git } from "../../../git/git.js";
import { changesBetween, lookUp, parseChanges } from "../../../git/objects.js";
import type { Diff } from "../../../model/outcome.js";
import type { DiffRequest } from "../../../model/requests.js";
import { withAncestors } from "../../../model/stack/family.js";
import { hasEnded, type Task } from "../../../model/task.js";
import { isVersionOf, workVersion } from "../../../model/version.js";
import { labelsOf } from "../../../model/violation.js";
import { reviewResultOf } from "../../proposals/review/result.js";
import { findTask } from "../../tasks/find.js";
import { workOf } from "../../tasks/inspect.js";
import { pathFromRoot } from "../../tasks/paths.js";
import { rememberShown } from "../../tasks/shown.js";
import { findStrays } from "../../tasks/strays.js";
import { summarize } from "../../tasks/summary.js";
import { carriedOnto, rememberRead, type Version, versionToCompare } from "./last-review.js";

type Looking = Context<"repo" | "settings" | "caller" | "output">;

/** The work as it would land. That is the proposal for as long as the workspace is as it was proposed. */
async function workToShow(ctx: Looking, task: Task) {
  const work = await workOf(ctx, task);
  const [tree] = work ? await lookUp(ctx.repo.git, [`${work.tree}^{tree}`]) : [];
  if (!work || !tree) return undefined;
  const version = hasEnded(task) ? undefined : workVersion(work.base, tree.id, task.commitMessage?.mark);
  const { proposal } = task;
  const isProposed = version !== undefined && proposal !== undefined && isVersionOf(proposal, version);
  const isTrimmed = isProposed && task.phase === "proposed" && proposal.tree !== tree.id;
  const shown = isTrimmed
    ? { tree: proposal.tree, changes: await changesBetween(ctx.repo.git, work.base, proposal.tree) }
    : { tree: tree.id, changes: work.changes };
  return { base: work.base, ...shown, version, isProposed };
}

/** The version to compare with for `--since-review`, and its tree on the work's base. */
export async function reviewedBefore(ctx: Looking, id: string, work: Version) {
  const { version, isRepeated } = await versionToCompare(ctx, id, work);
  const tree = version && (await carriedOnto(ctx, version, work.base));
  if (!version || !tree) {
    const why = version ? "Git no longer has the version that you reviewed" : `You have not reviewed ${id} before`;
    return void ctx.output.note(`${why}, so this is its whole change.`);
  }
  if (isRepeated && tree !== work.tree)
    ctx.output.note(`You have been shown this before. ${id} has not changed since.`);
  return { version, tree };
}

/** `<added>⇥<removed>⇥<path>␀` for each file. A binary file has dashes for numbers. */
async function countLines(git: Git, range: string[]): Promise<Diff["files"]> {
  return (await git.records(["diff-tree", "-r", "-z", "--numstat", "--no-renames", ...range])).map((record) => {
    const [, added, removed, path = ""] = /^(\S+)\t(\S+)\t(.*)$/s.exec(record) ?? [];
    return { path, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === "-" };
  });
}

async function noteState(ctx: Looking, task: Task, isProposed: boolean): Promise<void> {
  const { id, phase, proposal, reconciliation, heldBy } = task;
  if (!isProposed && phase === "held" && proposal && !reconciliation)
    ctx.output.note(`This is newer than what ${heldBy} is about. To answer for it, first: ambit propose ${id}`);
  const review = isProposed ? await reviewResultOf(ctx, task) : undefined;
  if (review) ctx.output.note(review.summary);
}

async function noteParents({ repo, output }: Looking, task: Task): Promise<void> {
  if (!task.parents?.length || hasEnded(task)) return;
  const below = withAncestors([task], await repo.store.openTasks()).filter(({ id }) => id !== task.id);
  const names = listSome(
    below.map(({ id, name }) => (name ? `${name} (${id})` : id)),
    8,
  );
  output.note(`This is only its own change. It is on top of work that has not landed: ${names}.`);
}

/**
 * Shows a task's change, and remembers that the person was shown it. A diff of every changed file, even as a `stat`,
 * lets them answer for this version. Only a patch of every changed file is what `sinceReview` later starts from.
 */
export async function diff(ctx: Looking, request: DiffRequest): Promise<Diff> {
  const { git, store } = ctx.repo;
  const task = await findTask(ctx, request.task);
  const { id } = task;
  const { stat, sinceReview, paths: wanted = [] } = request;
  // After `top`, git reads no further magic in the user's text.
  const pathspecs = wanted.map((path) => `:(top)${pathFromRoot(ctx.caller.place, path)}`);
  const head = { outcome: "ok" as const, task: await summarize(store, task) };
  const work = await workToShow(ctx, task);
  await noteParents(ctx, task);
  if (!work)
    return {
      ...head,
      message: `${id} has changed nothing.`,
      diff: "",
      paths: [],
      undeclared: [],
      files: stat ? [] : undefined,
    };

  const { base, tree, version } = work;
  const since = sinceReview ? await reviewedBefore(ctx, id, { base, tree }) : undefined;
  const range = ["--ignore-submodules=none", since?.tree ?? base, tree, "--", ...pathspecs];
  const all = since ? await changesBetween(git, since.tree, tree) : work.changes;
  const shown =
    wanted.length > 0 ? parseChanges(await git.records(["diff-tree", "-r", "-z", "--no-renames", ...range])) : all;
  const format = stat ? ["-r", "--stat=80", "--summary"] : ["-p"];
  const { stdout } = await git.run(["diff-tree", ...format, "-M", "--no-color", "--no-ext-diff", ...range]);

  const isWhole = shown.length === all.length;
  if (version) {
    await noteState(ctx, task, work.isProposed);
    rememberShown(ctx, id, { version, depth: isWhole ? "diff" : "detail" });
    if (isWhole && !stat) await rememberRead(ctx, id, { base, tree }, since?.version);
  }
  const where = [wanted.length > 0 ? ` in ${listSome(wanted)}` : "", since ? " since your review" : ""].join("");
  return {
    ...head,
    version,
    message: shown.length > 0 ? "" : `${id} has changed nothing${where}.`,
    diff: stdout,
    paths: shown.map(({ path }) => path),
    undeclared: labelsOf(await findStrays(ctx, task, work.changes)),
    files: stat ? await countLines(git, range) : undefined,
  };
}
