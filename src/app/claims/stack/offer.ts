// A stacked request is granted in two steps, because git must not run inside a transaction.

import type { Context } from "../../../context/context.js";
import { changesBetween, setRefs } from "../../../git/objects.js";
import { symbolsOf } from "../../../landing/carried.js";
import type { StackWait } from "../../../model/stack/facts.js";
import { depthOf, stackKey } from "../../../model/stack/family.js";
import type { Waiter } from "../../../model/stack/line.js";
import { isOneChain, topOf } from "../../../model/stack/pulls.js";
import { type Task, taskRef } from "../../../model/task.js";
import { entriesFor } from "../../../model/violation.js";
import { matches } from "../../../scope/match.js";
import { overlap } from "../../../scope/overlap.js";
import { fileRegion } from "../../../scope/parse.js";
import type { Scope } from "../../../scope/region.js";
import { type Base, fetchLent, lentProposal, stackOn } from "../../tasks/stack/base.js";
import { tipFor } from "../../tasks/tip.js";

/** What git says about stacking a request on some frozen tasks. It holds while their `stackKey` stays `key`. */
export type Offer = { key: string } & ({ kind: "stacks"; parents: string[]; base?: Base } | StackWait);

/** Whether two commits differ in something in `scope`. */
async function differ(ctx: Context<"repo" | "settings">, base: string, tree: string, scope: Scope): Promise<boolean> {
  const { rules } = ctx.settings;
  for (const change of await changesBetween(ctx.repo.git, base, tree)) {
    const { path } = change;
    const wanted = scope.filter((entry) => overlap(entry, fileRegion(path), rules) !== undefined);
    if (wanted.length === 0) continue;
    const isBySymbol = (entry: Scope[number]) =>
      entry.symbols ?? entry.except?.find((it) => it.symbols && matches(it, path, rules));
    const symbols = wanted.every(isBySymbol) ? await symbolsOf(ctx.repo, change) : undefined;
    if (!symbols) return true;
    const changed = symbols.length > 0 ? entriesFor([{ path, symbols }]) : [];
    if (changed.some((part) => wanted.some((entry) => overlap(entry, part, rules) !== undefined))) return true;
  }
  return false;
}

/** Whether the proposal really changes something in `scope`. */
export async function meets(
  ctx: Context<"repo" | "settings" | "caller">,
  lender: Task,
  scope: Scope,
): Promise<boolean> {
  await fetchLent(ctx, lender);
  const { base, tree } = lentProposal(lender);
  return differ(ctx, base, tree, scope);
}

/** The base on which a task can write its scope on top of `parents`, or the reason why there is none. */
export async function baseForScope(
  ctx: Context,
  task: Pick<Task, "land" | "target" | "scope" | "review">,
  parents: Task[],
  open: Task[],
): Promise<Base | StackWait["kind"]> {
  const top = task.land === "pr" && topOf(parents, open);
  if (top && !isOneChain(parents, open)) return "branches";
  const base = await stackOn(ctx, await tipFor(ctx, task), parents, open);
  if (!base || !top || task.review) return base ?? "conflict";
  // Its change must fit the parent's branch as well as the target.
  return (await differ(ctx, (await tipFor(ctx, top)).commit, base.commit, task.scope)) ? "outdated" : base;
}

/** Finds which of the lenders become the task's parents, and builds its base on them. */
export async function makeOffer(ctx: Context, task: Waiter, lenders: Task[], open: Task[]): Promise<Offer> {
  const key = stackKey(lenders, open);
  const parents: Task[] = [];
  for (const lender of lenders)
    if (task.stacksOn?.includes(lender.id) || (await meets(ctx, lender, task.scope))) parents.push(lender);
  const ids = parents.map(({ id }) => id);
  if (parents.length === 0) return { key, kind: "stacks", parents: [] };
  if (depthOf(parents, open) >= ctx.settings.config.stackDepth) return { key, kind: "depth", tasks: ids };
  const base = await baseForScope(ctx, task, parents, open);
  if (typeof base === "string") return { key, kind: base, tasks: ids };
  if (task.id) await setRefs(ctx.repo.git, { [taskRef(task.id, "base")]: base.commit });
  return { key, kind: "stacks", parents: ids, base };
}
