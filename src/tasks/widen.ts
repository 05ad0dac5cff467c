import { quote } from "shlex";
import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import { listSome } from "../base/words.js";
import { changesBetween } from "../git/objects.js";
import { describeScope, quoted } from "../model/describe.js";
import { freePart, type Wanted } from "../model/grants.js";
import type { Success, TaskOutcome } from "../model/outcome.js";
import type { OneTask, WidenRequest } from "../model/requests.js";
import type { Task } from "../model/task.js";
import { describeRegion, patternsOf } from "../scope/describe.js";
import { mayWrite } from "../scope/judge.js";
import { simplify, subtract } from "../scope/overlap.js";
import { fileRegion } from "../scope/parse.js";
import type { PathRules, Scope } from "../scope/region.js";
import { currentClaims, inTheWay, tend } from "../store/claims.js";
import type { Transaction } from "../store/transaction.js";
import type { Project } from "../workspace/project.js";
import { findOwnTask, requireGranted, requireOpen } from "./find.js";
import { changedPaths } from "./inspect.js";
import { onTask, option, scopeFlags, typedFrom } from "./options.js";
import { recordRefusal, refusal } from "./refusal.js";
import { leaseLost } from "./report.js";
import { readRegions, readScope } from "./scopes.js";
import { summaryOf } from "./summary.js";

const mostEntries = 10_000;

/** Widening over a path that is already changed does not excuse it. Gives those paths. */
export async function addToScope(
  tx: Transaction,
  task: Task,
  entries: Scope,
  why: string,
  changed: string[],
  rules: PathRules,
): Promise<string[]> {
  const wider = [...task.scope, ...entries];
  if (wider.length > mostEntries)
    throw new UserError("limit", `A claim may grow to ${mostEntries} entries.`, [
      "Name a directory in place of its files.",
    ]);
  const unexcused = changed.filter((path) => !mayWrite(task.scope, path, rules) && mayWrite(wider, path, rules));
  await tx.append(task.id, "claim.widened", { entries, why, unexcused });
  return unexcused;
}

async function heldTask(project: Project, name: string | undefined): Promise<Task> {
  const task = await findOwnTask(project, name);
  requireOpen(task);
  requireGranted(task);
  return task;
}

export async function widen(project: Project, request: WidenRequest): Promise<TaskOutcome> {
  const { rules, store, place } = project;
  const { id, target, holder } = await heldTask(project, request.task);
  const why = redact(request.why);
  const [scope, changed] = await Promise.all([
    readScope(project, target, request),
    changedPaths(project, await store.task(id)),
  ]);
  const wanted: Wanted = { id, scope, standing: { kind: "holder" } };
  const result = await project.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    const lost = await tend(tx, id, rules);
    if (lost.length > 0) return { lost };
    // What it holds already is not asked for again: a reader may have joined since.
    const fresh = scope.filter((entry) =>
      subtract(
        entry,
        task.scope.filter(({ mode }) => mode === entry.mode),
        rules,
      ),
    );
    const found = await inTheWay(tx, target, { ...wanted, scope: fresh }, rules);
    if (found.length === 0)
      return { unexcused: fresh.length > 0 ? await addToScope(tx, task, fresh, why, changed, rules) : [] };
    await recordRefusal(tx, { from: `${id} (${holder})`, intent: why, target, scope }, found);
    return { found, free: freePart(wanted, await currentClaims(tx, target, wanted), rules) };
  });
  if (result.lost) return leaseLost(project, id, result.lost);

  const task = await summaryOf(store, id);
  if (result.found) {
    const typed = (mode: string) =>
      result.free
        .filter((entry) => entry.mode === mode)
        .flatMap(patternsOf)
        .map((pattern) => typedFrom(place, pattern));
    const free = scopeFlags({ write: typed("write"), share: typed("share"), read: typed("read") });
    const options = [
      ...(free.length > 0 ? [option("split", ["widen", id, ...free, "--why", why], "Take what is free")] : []),
      option("hand-over", ["claim", why, ...scopeFlags(request), "--hand-over"], "Have the holder make that change"),
      onTask("land", id, "Land what can be done without it"),
    ];
    return {
      ...(await refusal(project, `${id} was not widened, and its claim is as it was.`, scope, result.found, options)),
      task,
    };
  }
  if (result.unexcused.length > 0) {
    project.note(
      `${listSome(result.unexcused)} had changed before this widening, which does not excuse it. A person will have to allow it.`,
    );
  }
  return { outcome: "granted", task, message: `${id} now also holds ${describeScope(scope)}.` };
}

/** Gives up these patterns, and keeps the rest. */
export async function narrow(project: Project, request: OneTask & { patterns: string[] }): Promise<Success> {
  const { rules } = project;
  const found = await heldTask(project, request.task);
  const { id, proposal } = found;
  const regions = await readRegions(project, `refs/heads/${found.target}`, request.patterns);
  const queued =
    proposal && found.phase === "landing" ? await changesBetween(project.git, proposal.base, proposal.tree) : [];
  const changed = [...(await changedPaths(project, found)), ...queued.map(({ path }) => path)];
  const gaveUp = regions.map(describeRegion);
  await project.transact(async (tx) => {
    const task = await tx.task(id);
    requireOpen(task);
    const scope = task.scope.flatMap((entry) => {
      const rest = subtract(entry, regions, rules);
      return rest === entry ? [entry] : rest ? simplify(rest, rules) : [];
    });
    if (scope.length === task.scope.length && scope.every((entry, index) => entry === task.scope[index])) {
      throw new UserError("not-held", `${id} holds nothing of ${listSome(gaveUp)}.`, [
        `\`narrow\` names what to give up. It holds ${describeScope(task.scope)}.`,
      ]);
    }
    const stranded = [...new Set(changed)].filter(
      (path) => mayWrite(task.scope, path, rules) && !mayWrite(scope, path, rules),
    );
    if (stranded.length > 0) {
      const exclusion = `!${patternsOf(fileRegion(stranded[0] as string))[0]}`;
      throw new UserError(
        "already-changed",
        `${id} has already changed ${listSome(stranded)}, and cannot give that up.`,
        [
          `Keep those files by adding exclusions, such as ${quote(typedFrom(project.place, exclusion))}.`,
          `Or land it (ambit land ${id}), or end it with its work saved (ambit release ${id}).`,
        ],
      );
    }
    await tx.append(id, "claim.narrowed", { scope, gaveUp });
    await tend(tx, id, rules);
  });
  const task = await project.store.task(id);
  return {
    outcome: "ok",
    task: await summaryOf(project.store, id),
    message: `${id} gave up ${listSome(gaveUp)}, and holds ${describeScope(task.scope)}.`,
  };
}

export async function renew(project: Project, request: OneTask): Promise<TaskOutcome> {
  const { id, intent } = await heldTask(project, request.task);
  const lost = await project.transact((tx) => tend(tx, id, project.rules));
  if (lost.length > 0) return leaseLost(project, id, lost);
  return {
    outcome: "granted",
    task: await summaryOf(project.store, id),
    message: `Renewed the lease of ${id}, ${quoted(intent)}.`,
  };
}
