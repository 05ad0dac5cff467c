import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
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
import { findCollisions } from "../store/claims.js";
import type { Transaction } from "../store/transaction.js";
import { hasSymbolsOrKeys } from "../symbols/languages.js";

/** The symbols that a change touches. Returns undefined if only a claim on the whole file covers the change. */
export async function symbolsOf({ git }: Repo, { path, before, after }: Change): Promise<string[] | undefined> {
  if (!before || before.mode !== after?.mode) return undefined;
  const [old, now] = await Promise.all([readTextBlob(git, before.id), readTextBlob(git, after.id)]);
  if (old === undefined || now === undefined) return undefined;
  return (await import("../symbols/judge.js")).changedSymbols(path, old, now);
}

/** The files or symbols that a task has not claimed, in files that received its changes through a rename. */
export async function carriedSymbols(
  { repo, settings }: Context<"repo" | "settings">,
  task: Task & { proposal: Proposal },
  integrated: Change[],
): Promise<Scope> {
  const { git } = repo;
  const { rules } = settings;
  const { base, tree } = task.proposal;
  const possiblyUnclaimed = integrated.filter(
    ({ path }) =>
      hasSymbolsOrKeys(path) && (!mayWrite(task.scope, path, rules) || writableSymbols(task.scope, path, rules)),
  );
  if (possiblyUnclaimed.length === 0) return [];
  const judged = new Set((await changesBetween(git, base, tree)).map(({ path }) => path));
  const unclaimed: Scope = [];
  for (const change of possiblyUnclaimed.filter(({ path }) => !judged.has(path))) {
    const writable = writableSymbols(task.scope, change.path, rules) ?? { only: [] };
    const symbols = (await symbolsOf(repo, change))?.filter((name) =>
      "only" in writable
        ? !writable.only.some((held) => coversName(held, name))
        : writable.except.some((excluded) => namesOverlap(excluded, name)),
    );
    if (symbols?.length !== 0)
      unclaimed.push({ ...fileRegion(change.path), mode: "write", ...(symbols && { symbols }) });
  }
  return unclaimed;
}

/**
 * A rename on the target can move a declared edit to an undeclared path. That is not the task's fault, so its claim is
 * widened if the paths are available.
 */
export async function claimCarried(
  tx: Transaction,
  task: Task,
  changed: string[],
  rules: PathRules,
  bySymbol: Scope = [],
  why = `a rename on ${task.target} moved its changes there`,
): Promise<{ kind: "held" | "protected"; paths: string[] } | undefined> {
  const claimedBySymbol = changed.filter((path) => bySymbol.some((entry) => matches(entry, path, rules)));
  const whole = undeclared(task.scope, changed, rules).filter((path) => !claimedBySymbol.includes(path));
  const paths = [...whole, ...claimedBySymbol];
  if (paths.length === 0) return undefined;
  const protectedPaths = paths.filter((path) => isProtected(path, rules));
  if (protectedPaths.length > 0) return { kind: "protected", paths: protectedPaths };
  const entries = [...writeEntries(whole), ...bySymbol];
  const blockers = await findCollisions(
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

/**
 * The undeclared paths to which git may have moved an edit by mistake. Git pairs renamed files by their content, so it
 * can only guess when the target has renamed or deleted several files that were the same.
 */
export async function guessedRenames(
  { repo, settings }: Context<"repo" | "settings">,
  task: Task & { proposal: Proposal },
  onto: string,
  changed: string[],
): Promise<string[]> {
  const carried = undeclared(task.scope, changed, settings.rules);
  if (carried.length === 0) return [];
  const { base, tree } = task.proposal;
  const [own, since] = await Promise.all([changesBetween(repo.git, base, tree), changesBetween(repo.git, base, onto)]);
  const edited = new Set(own.map(({ path }) => path));
  const gone = since.filter(({ after }) => !after);
  const hasTwin = (file: Change) => gone.some((other) => other !== file && other.before?.id === file.before?.id);
  return gone.some((file) => edited.has(file.path) && hasTwin(file)) ? carried : [];
}
