import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import { commitProposal } from "../../conflicts/worktree/commit.js";
import type { Context } from "../../context/context.js";
import { changesBetween, setRefs } from "../../git/objects.js";
import { fetchProposal, publish } from "../../landing/proposals.js";
import { writes } from "../../model/grants.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { AllowRequest, AnswerRequest } from "../../model/requests.js";
import { type Task, taskRef } from "../../model/task.js";
import type { Proposal } from "../../model/task-state.js";
import { isVersionOf, versionOf } from "../../model/version.js";
import { entriesFor, writeEntries } from "../../model/violation.js";
import { subtract } from "../../scope/overlap.js";
import { unhold } from "../../store/cards.js";
import { findCollisions, release, renewClaim } from "../../store/claims.js";
import type { Transaction } from "../../store/transaction.js";
import { leaseLost } from "../claims/lease-lost.js";
import { recordRefusal, refusal } from "../claims/refusal.js";
import { findTask } from "../tasks/find.js";
import { option, optionFor } from "../tasks/options.js";
import { changedSinceRead, compareWithRead } from "../tasks/shown.js";
import { findStrays, withoutStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { chooseLabels, keepOnly } from "./allow-some.js";
import { unchanged } from "./freeze.js";
import { landTogether } from "./land.js";
import { report } from "./report.js";
import { checkUndriven } from "./review/check.js";

/** A person's answer applies only to the proposal that the card was about. */
interface Violation {
  task: Task;
  proposal: Proposal;
  undeclared: string[];
}

async function requireStillHeld(tx: Transaction, { id, heldBy }: Task): Promise<Task> {
  const task = await tx.task(id);
  if (task.heldBy === heldBy) return task;
  throw new UserError("not-held", `${id} has changed since that violation.`, [`See its state: ambit show ${id}`]);
}

async function answerViolation(
  ctx: Context,
  request: AnswerRequest,
  apply: (violation: Violation) => Promise<TaskOutcome | undefined>,
): Promise<TaskOutcome> {
  const task = await findTask(ctx, request.task);
  const { id, proposal } = task;
  const question = (await ctx.repo.store.get("cards", task.heldBy ?? ""))?.question;
  if (question?.kind !== "scope-violation" || !proposal) {
    if (ctx.caller.actor.kind !== "person")
      throw new UserError("person-only", "Only a person may answer a scope violation.", [
        "Undo the change, or tell the user why it is needed.",
      ]);
    throw new UserError("not-held", `${id} has no scope violation to answer: it is ${task.phase}.`, [
      `See its state: ambit show ${id}`,
    ]);
  }
  if (ctx.caller.actor.kind !== "person") {
    ctx.output.note("Only a person may answer a scope violation, and this is an agent.");
    return report(ctx, task);
  }

  if (compareWithRead(ctx, id, request.seen, (version) => isVersionOf(proposal, version)) === "changed")
    throw changedSinceRead(id, [`If its workspace has changed since it was proposed: ambit propose ${id}`]);

  await fetchProposal(ctx, task);
  const refused = await apply({ task, proposal, undeclared: question.undeclared });
  if (refused) return refused;
  const answered = await ctx.repo.store.task(id);
  if ((await changesBetween(ctx.repo.git, proposal.base, (answered.proposal as Proposal).tree)).length === 0) {
    await ctx.repo.transact(async (tx) => release(tx, await tx.task(id), "nothing was left to land"));
    return unchanged(ctx.repo, id, `Nothing of ${id} is left to land, so the claim was released.`);
  }
  if (answered.land === "review") return report(ctx, await checkUndriven(ctx, answered));
  return (await landTogether(ctx, [answered], async () => undefined))[0] as TaskOutcome;
}

/** Commits what is left of a proposal after a trim. */
async function commitTrimmed(
  ctx: Context,
  { id }: Task,
  { base, source }: Proposal,
  { tree, undeclared }: Pick<Proposal, "tree" | "undeclared">,
): Promise<Proposal> {
  const trimmed = { ...(await commitProposal(ctx.repo.git, id, tree, base)), source, undeclared };
  await publish(ctx, id, trimmed.commit);
  return trimmed;
}

function noteTrimmed({ output }: Context<"output">, id: string, labels: string[]): void {
  output.note(`Trimmed ${listSome(labels)}. That work is saved under ${taskRef(id, "work")}.`);
}

export function allow(ctx: Context, request: AllowRequest): Promise<TaskOutcome> {
  return answerViolation(ctx, request, async ({ task, proposal: held, undeclared: all }) => {
    const { id, target } = task;
    const undeclared = request.paths ? chooseLabels(ctx.caller.place, id, all, request.paths) : all;
    const unwanted = all.filter((label) => !undeclared.includes(label));
    const proposal =
      unwanted.length > 0 ? await commitTrimmed(ctx, task, held, await keepOnly(ctx, task, held, undeclared)) : held;
    // A card filed by the queue names paths that a rename moved the work to. The proposal does not list those paths.
    const wanted = proposal.undeclared.length > 0 ? entriesFor(proposal.undeclared) : writeEntries(undeclared);
    const entries = wanted.filter((entry) => subtract(entry, writes(task.scope), ctx.settings.rules));
    const result = await ctx.repo.transact(async (tx) => {
      const now = await requireStillHeld(tx, task);
      const lost = await renewClaim(tx, id, ctx.settings.rules);
      if (lost.length > 0) return { lost };
      const found = await findCollisions(
        tx,
        target,
        { id, scope: entries, standing: { kind: "holder" } },
        ctx.settings.rules,
      );
      if (found.length > 0) {
        await recordRefusal(tx, { from: `${id} (${task.holder})`, intent: task.intent, target, scope: entries }, found);
        return { found };
      }
      if (proposal !== held) await tx.append(id, "proposal.trimmed", { proposal, paths: unwanted });
      // The paths stay unexcused, so that only the allowed versions of them pass.
      if (entries.length > 0)
        await tx.append(id, "claim.widened", { entries, why: "a person allowed it", unexcused: undeclared });
      await tx.append(id, "proposal.allowed", { paths: proposal.undeclared });
      await unhold(tx, now, "allowed");
      return {};
    });
    if (proposal !== held) {
      if (result.lost || result.found) await setRefs(ctx.repo.git, { [taskRef(id, "proposal")]: held.commit });
      else noteTrimmed(ctx, id, unwanted);
    }
    if (result.lost) return leaseLost(ctx, id, result.lost);
    if (!result.found) return undefined;
    const version = versionOf(proposal);
    const named = request.paths ?? [];
    const options = [
      optionFor({ kind: "trim", task: id, version, description: "Land only what was declared" }),
      option("allow", ["allow", id, ...named, "--seen", version], "Or allow it once the paths are free"),
    ];
    const refused = await refusal(
      ctx,
      `${id} cannot be allowed those paths now, and is still held.`,
      entries,
      result.found,
      options,
    );
    return { ...refused, task: await summaryOf(ctx.repo.store, id) };
  });
}

export function trim(ctx: Context, request: AnswerRequest): Promise<TaskOutcome> {
  return answerViolation(ctx, request, async ({ task, proposal, undeclared }) => {
    const { git } = ctx.repo;
    const paths = new Set(proposal.undeclared.map(({ path }) => path));
    const changes = (await changesBetween(git, proposal.base, proposal.tree)).filter(({ path }) => paths.has(path));
    const tree = await withoutStrays(ctx.repo, proposal.tree, await findStrays(ctx, task, changes));
    const trimmed = await commitTrimmed(ctx, task, proposal, { tree, undeclared: [] });
    await ctx.repo.transact(async (tx) => {
      const now = await requireStillHeld(tx, task);
      await tx.append(task.id, "proposal.trimmed", { proposal: trimmed, paths: undeclared });
      await unhold(tx, now, "trimmed");
    });
    if (changes.length > 0) noteTrimmed(ctx, task.id, undeclared);
    return undefined;
  });
}
