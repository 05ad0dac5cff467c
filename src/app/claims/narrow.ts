import { join } from "node:path";
import { quote } from "shlex";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import { describeScope } from "../../model/describe/task.js";
import { requireHere } from "../../model/machines.js";
import type { Success } from "../../model/outcome.js";
import type { OneTask } from "../../model/requests.js";
import { hasEnded, type Task } from "../../model/task.js";
import { entriesFor, labelsOf } from "../../model/violation.js";
import { describeRegion, patternsOf } from "../../scope/describe.js";
import { remembered } from "../../scope/effort.js";
import { simplify, subtract } from "../../scope/overlap.js";
import type { Scope } from "../../scope/region.js";
import { renewClaim } from "../../store/claims.js";
import { findHolder, ownTaskId, requireOpen, taskNamed } from "../tasks/find.js";
import { changesOf } from "../tasks/inspect.js";
import { relativePattern } from "../tasks/options.js";
import { findStrays } from "../tasks/strays.js";
import { summaryOf } from "../tasks/summary.js";
import { readRegions } from "./scopes.js";

/** Refuses to give up paths that the task has already changed, because those changes would become violations. */
async function requireChangesStayInScope(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  task: Task,
  scope: Scope,
): Promise<void> {
  const { id, proposal } = task;
  const queued =
    proposal && task.phase === "landing" ? await changesBetween(ctx.repo.git, proposal.base, proposal.tree) : [];
  const changes = [...(await changesOf(ctx, task)), ...queued];
  const known = labelsOf(await findStrays(ctx, task, changes));
  const uncovered = (await findStrays(ctx, { ...task, scope }, changes)).filter((stray) =>
    labelsOf([stray]).some((label) => !known.includes(label)),
  );
  if (uncovered.length === 0) return;
  const exclusion = `!${entriesFor(uncovered).flatMap(patternsOf)[0]}`;
  throw new UserError(
    "already-changed",
    `${id} has already changed ${listSome([...new Set(labelsOf(uncovered))])}, and cannot give that up.`,
    [
      `Keep those files by adding exclusions, such as ${quote(relativePattern(ctx.caller.place, exclusion))}.`,
      `Or land it (ambit land ${id}), or end it with its work saved (ambit release ${id}).`,
    ],
  );
}

type Request = OneTask & { patterns: string[] };

/** In `narrow retries src/a.ts`, the first word is a task's name. From inside a task, a path of that name comes first. */
async function withNamedTask({ repo, caller }: Context<"repo" | "caller">, request: Request): Promise<Request> {
  const [first = "", ...patterns] = request.patterns;
  if (request.task !== undefined || patterns.length === 0) return request;
  const named = await taskNamed(repo.store, first);
  if (!named) return request;
  const isPath = hasEnded(named) || statOf(join(caller.place.root, caller.place.cwd, first));
  return ownTaskId(caller) && isPath ? request : { task: named.id, patterns };
}

/** Removes these patterns from a task's claim, and keeps the rest. */
export async function narrow(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  given: Request,
): Promise<Success> {
  const request = await withNamedTask(ctx, given);
  const { rules } = ctx.settings;
  const found = await findHolder(ctx, request.task);
  const { id } = found;
  requireHere(found, ctx.repo.team, `narrow ${id} PATTERN…`);
  const regions = await readRegions(ctx, `refs/heads/${found.target}`, request.patterns);
  const gaveUp = regions.map(describeRegion);
  const narrowed = ({ scope }: Task) =>
    scope.flatMap((entry) => {
      const rest = subtract(entry, regions, rules);
      return rest === entry ? [entry] : rest ? simplify(rest, rules) : [];
    });
  const smaller = narrowed(found);
  if (smaller.length === found.scope.length && smaller.every((entry, index) => entry === found.scope[index])) {
    throw new UserError("not-held", `${id} holds nothing of ${listSome(gaveUp)}.`, [
      `\`narrow\` names what to give up. It holds ${describeScope(found.scope)}.`,
    ]);
  }
  await requireChangesStayInScope(ctx, found, smaller);
  const scope = await ctx.repo.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    const scope = tx.search(() => remembered(["narrowed", task.scope], () => narrowed(task)));
    await tx.append(id, "claim.narrowed", { scope, gaveUp });
    await renewClaim(tx, id, rules);
    return scope;
  });
  return {
    outcome: "ok",
    task: await summaryOf(ctx.repo.store, id),
    message: `${id} gave up ${listSome(gaveUp)}, and holds ${describeScope(scope)}.`,
  };
}
