import type { Project } from "../context/project.js";
import { type Change, changesBetween } from "../git/objects.js";
import { readTextBlob } from "../git/text.js";
import type { Task } from "../model/task.js";
import type { Proposal } from "../model/task-state.js";
import { writeEntries } from "../model/violation.js";
import { mayWrite, undeclared, writableSymbols } from "../scope/judge.js";
import { isProtected, matches } from "../scope/match.js";
import { fileRegion } from "../scope/parse.js";
import type { PathRules, Scope } from "../scope/region.js";
import { coversName, namesOverlap } from "../scope/symbols.js";
import { inTheWay } from "../store/claims.js";
import type { Transaction } from "../store/transaction.js";
import { hasSymbols } from "../symbols/languages.js";

/** Undefined when only the whole file covers the change. */
export async function symbolsOf({ git }: Project, { path, before, after }: Change): Promise<string[] | undefined> {
  if (!before || before.mode !== after?.mode) return undefined;
  const [old, now] = await Promise.all([readTextBlob(git, before.id), readTextBlob(git, after.id)]);
  if (old === undefined || now === undefined) return undefined;
  return (await import("../symbols/judge.js")).changedSymbols(path, old, now);
}

/** What a task lacks, down to symbols, in the source files to which a rename has carried its changes. */
export async function carriedSymbols(
  project: Project,
  task: Task & { proposal: Proposal },
  integrated: Change[],
): Promise<Scope> {
  const { git, rules } = project;
  const { base, tree } = task.proposal;
  const doubtful = integrated.filter(
    ({ path }) => hasSymbols(path) && (!mayWrite(task.scope, path, rules) || writableSymbols(task.scope, path, rules)),
  );
  if (doubtful.length === 0) return [];
  const judged = new Set((await changesBetween(git, base, tree)).map(({ path }) => path));
  const lacking: Scope = [];
  for (const change of doubtful.filter(({ path }) => !judged.has(path))) {
    const mine = writableSymbols(task.scope, change.path, rules) ?? { only: [] };
    const symbols = (await symbolsOf(project, change))?.filter((name) =>
      "only" in mine
        ? !mine.only.some((held) => coversName(held, name))
        : mine.except.some((left) => namesOverlap(left, name)),
    );
    if (symbols?.length !== 0) lacking.push({ ...fileRegion(change.path), mode: "write", ...(symbols && { symbols }) });
  }
  return lacking;
}

/**
 * A rename on the target can carry a declared edit to an undeclared path. That is no fault of the task's, so its
 * claim is widened, if the paths can be had.
 */
export async function claimCarried(
  tx: Transaction,
  task: Task,
  changed: string[],
  rules: PathRules,
  bySymbol: Scope = [],
  why = `a rename on ${task.target} carried its changes there`,
): Promise<{ kind: "held" | "protected"; paths: string[] } | undefined> {
  const divided = changed.filter((path) => bySymbol.some((entry) => matches(entry, path, rules)));
  const whole = undeclared(task.scope, changed, rules).filter((path) => !divided.includes(path));
  const paths = [...whole, ...divided];
  if (paths.length === 0) return undefined;
  const guarded = paths.filter((path) => isProtected(path, rules));
  if (guarded.length > 0) return { kind: "protected", paths: guarded };
  const entries = [...writeEntries(whole), ...bySymbol];
  const blockers = await inTheWay(
    tx,
    task.target,
    { id: task.id, scope: entries, standing: { kind: "holder" } },
    rules,
  );
  if (blockers.length > 0) return { kind: "held", paths };
  await tx.append(task.id, "claim.widened", {
    entries,
    why,
    unexcused: [],
  });
  return undefined;
}
