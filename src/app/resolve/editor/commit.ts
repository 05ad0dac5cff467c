import { UserError } from "../../../base/errors.js";
import { shortId } from "../../../base/words.js";
import { Judge } from "../../../checks/judge.js";
import { plannedChecks, requirePermitted } from "../../../checks/plan.js";
import { landingPolicy } from "../../../checks/policy.js";
import type { Parents } from "../../../conflicts/worktree/suspects.js";
import type { Context } from "../../../context/context.js";
import { type Commit, changesBetween, privateCommit, resolveCommit } from "../../../git/objects.js";
import { requireIdentity } from "../../../git/repository.js";
import { onTarget } from "../../../landing/target-settings.js";
import { closedBecause } from "../../../model/cards/card.js";
import { failedNames, wasChecked } from "../../../model/describe/task.js";
import type { Checked, HandResolution } from "../../../model/editor.js";
import { repositorySubject } from "../../../model/events.js";
import type { CheckResult, Success, TaskOutcome } from "../../../model/outcome.js";
import { summarizeConflict } from "../../cards/conflict-card.js";
import { conflictCard, Lease } from "../../cards/lease.js";
import { tryToMirror } from "../../cards/mirror.js";
import type { Source } from "../../cards/source.js";
import { landTogether } from "../../proposals/land.js";
import { describeChecks, report } from "../../proposals/report.js";
import { lacksApproval } from "../../proposals/review/approval.js";
import { checkUndriven } from "../../proposals/review/check.js";
import { findTask, requirePerson } from "../../tasks/find.js";
import { type About, taskInProgress } from "../../tasks/in-progress.js";
import { tailOf } from "../../tasks/log-tail.js";
import { sourceFor } from "../work-card.js";
import { mergeForEditor, resolvedTree } from "./merge.js";
import { findEditorSubject, type Named, type Sides, whyUnmergeable } from "./subject.js";

function movedError(code: "head_moved" | "base_moved", fact: string): UserError {
  return new UserError(code, `${fact}, so nothing was written.`, [
    "Load the conflicts again. The page keeps your work on every file whose conflicts are the same.",
  ]);
}

type Found = Awaited<ReturnType<typeof findEditorSubject>>;

async function readUnchangedSides(
  source: Sides,
  { commands }: Found,
  { head, base }: HandResolution,
): Promise<Parents> {
  const now = await source.read();
  const { current, incoming } = source.names;
  if ("gone" in now) throw movedError("head_moved", now.gone);
  if (!("current" in now)) throw new UserError("unsupported", `${whyUnmergeable(now)}.`, commands);
  if (now.current !== head) throw movedError("head_moved", `${current} has moved to ${shortId(now.current)}`);
  if (now.incoming !== base) throw movedError("base_moved", `${incoming} has moved to ${shortId(now.incoming)}`);
  return now;
}

/** Repeats the merge from the commits that the person saw, so that the request supplies only the text of the files. */
async function verifyResolution(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  editing: Found,
  resolution: HandResolution,
) {
  const source = await editing.sides(editing.card?.id);
  const parents = await readUnchangedSides(source, editing, resolution);
  const merge = await mergeForEditor(ctx, source, parents);
  const [obstacle] = merge.obstacles;
  if (obstacle)
    throw new UserError("unsupported", [obstacle.path, obstacle.why].filter(Boolean).join(": "), editing.commands);
  return { parents, tree: await resolvedTree(ctx, merge, resolution) };
}

/** The result of a passed check stores no output, so the output is read from its log. */
async function withOutput(check: CheckResult): Promise<CheckResult> {
  return check.output || !check.log ? check : { ...check, output: (await tailOf(check.log))?.text ?? "" };
}

/** Runs the project's checks on a resolution, and commits nothing. */
export async function checkResolution(given: Context, resolution: Named & HandResolution): Promise<Checked> {
  requirePerson(given.caller, "check a resolution");
  const { git } = given.repo;
  const editing = await findEditorSubject(given, resolution);
  const { parents, tree } = await verifyResolution(given, editing, resolution);
  // A task's incoming side may be its own pull request, which must not choose the gate.
  const gateAt = "task" in resolution ? undefined : parents.incoming;
  const ctx = editing.target === undefined ? given : await onTarget(given, editing.target, gateAt);
  const tip = (await resolveCommit(git, parents.incoming)) as Commit;
  const changed = (await changesBetween(git, tip.tree, tree)).map(({ path }) => path);
  const planned = await plannedChecks(ctx, tip.commit);
  await requirePermitted(ctx, planned, tip.commit, changed);
  const judge = new Judge(ctx, planned, landingPolicy, {
    started: async () => {},
    finished: (evidence) => ctx.repo.transact((tx) => tx.append(repositorySubject, "check.finished", evidence)),
  });

  const commit = await privateCommit(git, tree, [parents.current, parents.incoming], "Merge");
  const { kind, checks } = await judge.judge({ commit, tree, changed }, { commits: [tip.commit] }, 1);
  const failed = `The merge fails ${failedNames(checks)}${kind === "target-red" ? ", and so does the incoming side" : ""}.`;
  const message = kind === "pass" ? describeChecks(checks) : failed;
  return {
    outcome: "ok",
    message,
    passed: kind === "pass" && wasChecked(checks),
    checks: await Promise.all(checks.map(withOutput)),
  };
}

async function deliver(source: Source, editing: Found, resolution: HandResolution, tree: string): Promise<string> {
  const read = () => readUnchangedSides(source, editing, resolution);
  const commit = await source.commit(tree, await read());
  // Read the sides again: signing the commit may have waited a long time for a passphrase.
  const { current: head, incoming } = await read();
  const delivery = await source.deliver({ number: 0, head, incoming, commit, tree, checks: [], remarks: [] });
  if (delivery.kind === "delivered") return commit;
  if (delivery.kind === "refused")
    throw new UserError("cannot-push", `Nothing was written: ${delivery.note}`, [
      "Get permission to push to that branch, then commit again. The page keeps your work.",
    ]);
  if (delivery.kind === "blocked")
    throw new UserError("root-diverged", `Nothing was written. ${delivery.reason}`, delivery.paths);
  await read();
  throw movedError("head_moved", `${source.names.current} has changed`);
}

async function deliverOnCard(ctx: Context, editing: Found, resolution: HandResolution, tree: string) {
  const id = await editing.file();
  if (!id)
    throw new UserError("no-conflict", "There is no conflict to resolve, so nothing was written.", [
      "Load the conflicts again, to see what has changed.",
    ]);
  const { subject } = (await conflictCard(ctx.repo.store, id)).question;
  const work = async (lease: Lease) =>
    deliver(await sourceFor(lease, subject), editing, resolution, tree).catch(async (error) => {
      // Close a card that was filed only for this edit, or the resolver would take it from the backlog without being
      // asked. A pull request with a conflict always has a card.
      if (id !== editing.card?.id && subject.kind !== "pull")
        await lease.transact((tx) => tx.append(id, "card.closed", closedBecause("the editor committed nothing")));
      throw error;
    });
  const commit = await Lease.attempt(ctx, id, work, { allowBlocked: true });
  if (!commit)
    throw new UserError("card-busy", `The resolver is working on ${id}, so nothing was written.`, [
      `Follow it with: ambit cards show ${id}`,
    ]);
  if (subject.kind === "pull") await tryToMirror(ctx, id);
  return { commit, card: await summarizeConflict(ctx.repo, await conflictCard(ctx.repo.store, id)) };
}

/**
 * Commits a resolution as the user, moves the head to it and closes the card. A task then lands through the queue. The
 * editor shows only the conflicted files, so it does not replace a review that is still due.
 */
export async function commitResolution(ctx: Context, resolution: Named & HandResolution): Promise<TaskOutcome> {
  requirePerson(ctx.caller, "commit a resolution");
  await requireIdentity(ctx.repo.git, ctx.repo.location.settings);
  const editing = await findEditorSubject(ctx, resolution);
  const { tree } = await verifyResolution(ctx, editing, resolution);
  const isUnread = "task" in resolution && (await lacksApproval(ctx.repo, await findTask(ctx, resolution.task)));
  const { commit, card } = await deliverOnCard(ctx, editing, resolution, tree);
  if (card.task === undefined)
    return {
      outcome: "resolved",
      commit,
      card,
      message: `Committed the merge as ${shortId(commit)}. Committing runs no checks.`,
    };
  const task = await ctx.repo.store.task(card.task);
  if (task.heldBy || isUnread) return { card, ...(await report(ctx, await checkUndriven(ctx, task))) };
  const [outcome] = await landTogether(ctx, [task], async () => undefined);
  return { card, ...(outcome as TaskOutcome) };
}

/** Reports progress only after the merge has replaced `head` in the queue. Before that, it may still be refused. */
export async function resolutionInProgress(
  ctx: Context<"repo" | "caller">,
  about: About & { head?: string },
): Promise<Success | undefined> {
  const { phase, proposal } = await findTask(ctx, about.task);
  return phase === "landing" && proposal?.commit !== about.head ? taskInProgress(ctx, about) : undefined;
}
