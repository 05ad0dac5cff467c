// `allow TASK PATH…`: the proposal with only some of its undeclared changes.

import { UserError } from "../../base/errors.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { changesBetween } from "../../git/objects.js";
import type { Task } from "../../model/task.js";
import type { PathVersion, Proposal } from "../../model/task-state.js";
import { entriesFor, labelsOf } from "../../model/violation.js";
import type { Place } from "../../scope/parse.js";
import { pathFromRoot } from "../tasks/paths.js";
import { findStrays, withoutStrays } from "../tasks/strays.js";

/**
 * Returns the undeclared changes that the paths name, as labels. A path is a file, a folder or `file#symbol`. It is
 * relative to the caller's folder, or else as the violation lists it.
 */
export function chooseLabels(place: Place, id: string, undeclared: string[], paths: string[]): string[] {
  const under = (path: string) =>
    undeclared.filter(
      (it) =>
        path === "" ||
        it === path ||
        it.startsWith(`${path}/`) ||
        it.startsWith(path + (path.includes("#") ? "." : "#")),
    );
  const chosen = paths.flatMap((typed) => {
    const near = under(pathFromRoot(place, typed));
    const found = near.length > 0 ? near : under(typed);
    if (found.length > 0) return found;
    throw new UserError("bad-path", `${typed} is not among the undeclared changes of ${id}, so nothing was allowed.`, [
      undeclared.length > 0
        ? `Name some of these: ${listSome(undeclared, 20)}`
        : `It is held for changes outside its workspace. To let it land: ambit allow ${id}`,
    ]);
  });
  return undeclared.filter((label) => chosen.includes(label));
}

function onlyAsWhole(id: string, fact: string): UserError {
  return new UserError("usage", `${fact}, so nothing was allowed.`, [`To allow all of its changes: ambit allow ${id}`]);
}

/** Returns the proposal's tree with the other undeclared changes trimmed, and what is still undeclared in it. */
export async function keepOnly(
  ctx: Context<"repo" | "settings" | "output">,
  task: Task,
  proposal: Proposal,
  labels: string[],
): Promise<{ tree: string; undeclared: PathVersion[] }> {
  if (proposal.undeclared.length === 0)
    throw onlyAsWhole(task.id, `A rename moved the work of ${task.id} to those paths, and it cannot be taken apart`);
  const isChosen = (part: PathVersion) => labelsOf([part]).every((label) => labels.includes(label));
  const others = proposal.undeclared.filter((part) => !isChosen(part));
  const partly = others.flatMap(({ path, symbols = [] }) => {
    const chosen = symbols.filter((symbol) => labels.includes(`${path}#${symbol}`));
    return chosen.length > 0 ? { path, symbols: chosen } : [];
  });
  const changesIn = async (tree: string, parts: PathVersion[]) =>
    (await changesBetween(ctx.repo.git, proposal.base, tree)).filter(({ path }) =>
      parts.some((it) => it.path === path),
    );

  const withChosenSymbols = {
    ...task,
    scope: [...task.scope, ...entriesFor(partly)],
    unexcused: task.unexcused.filter((label) => !labels.includes(label)),
  };
  const unwanted = await findStrays(ctx, withChosenSymbols, await changesIn(proposal.tree, others));
  const tree = await withoutStrays(ctx.repo, proposal.tree, unwanted);
  const left = await findStrays(ctx, task, await changesIn(tree, proposal.undeclared));
  const extra = labelsOf(left).filter((label) => !labels.includes(label));
  if (extra.length > 0) throw onlyAsWhole(task.id, `${listSome(extra)} cannot be trimmed from what you named`);
  return { tree, undeclared: left.map(({ path, version, symbols }) => ({ path, version, symbols })) };
}
