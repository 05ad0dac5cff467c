import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { type Change, editTree, gitlinkMode, symlinkMode, type TreeEntry } from "../../git/objects.js";
import { readTextBlob, writeTextBlob } from "../../git/text.js";
import type { Task } from "../../model/task.js";
import type { PathVersion } from "../../model/task-state.js";
import { withoutUnexcused } from "../../model/violation.js";
import { mayWrite, writableSymbols } from "../../scope/judge.js";
import { matches } from "../../scope/match.js";
import { fileRegion } from "../../scope/parse.js";

type Judged = Pick<Task, "id" | "target" | "scope" | "unexcused" | "allowed">;

/** A change that the claim does not cover and that no person has allowed. */
export interface Stray extends PathVersion {
  /** Returns the file with only its declared changes, or undefined if the file should then not exist. */
  trimmed(): Promise<TreeEntry | undefined>;
}

function versionOf({ after }: Change): string {
  return after ? `${after.mode} ${after.id}` : "deleted";
}

async function namesOfOthers(
  { repo, settings }: Context<"repo" | "settings">,
  task: Judged,
  path: string,
): Promise<string[]> {
  const claims = await repo.store.claimsNear(task.target, [fileRegion(path)]);
  const entries = claims.filter(({ id, claim }) => id !== task.id && claim === "live").flatMap(({ scope }) => scope);
  return entries.flatMap((entry) => (entry.symbols && matches(entry, path, settings.rules) ? entry.symbols : []));
}

async function judge(
  ctx: Context<"repo" | "settings" | "output">,
  task: Judged,
  change: Change,
): Promise<Stray | undefined> {
  const { git } = ctx.repo;
  const { rules } = ctx.settings;
  const { path, before, after } = change;
  const whole: Stray = { path, version: versionOf(change), trimmed: async () => before };
  const scope = withoutUnexcused(task, path, rules);
  if (!scope || !mayWrite(scope, path, rules)) return whole;
  const mine = writableSymbols(scope, path, rules);
  if (!mine) return undefined;

  // Deleting a file, or changing what kind of file it is, touches every symbol in it.
  if (!after || [symlinkMode, gitlinkMode].includes(after.mode) || (before && before.mode !== after.mode)) return whole;
  const [old, now, others] = await Promise.all([
    before && readTextBlob(git, before.id),
    readTextBlob(git, after.id),
    namesOfOthers(ctx, task, path),
  ]);
  if (now === undefined || (before && old === undefined)) return whole;
  const { judgeSymbols } = await import("../../symbols/judge.js");
  const { wholeFile, undeclared, trimmed } = await judgeSymbols(path, old, now, {
    mine: "only" in mine ? mine.only : mine,
    others,
  });
  if (wholeFile) {
    ctx.output.note(`${path} does not parse, so its change counts as a change to the whole file.`);
    return whole;
  }
  if (undeclared.length === 0) return undefined;
  return {
    ...whole,
    symbols: undeclared,
    trimmed: async () =>
      trimmed === undefined ? undefined : { mode: after.mode, id: await writeTextBlob(git, trimmed) },
  };
}

/** Returns the changes that are outside a task's scope, at the level of symbols. */
export async function findStrays(
  ctx: Context<"repo" | "settings" | "output">,
  task: Judged,
  changes: Change[],
): Promise<Stray[]> {
  const allowed = new Set(task.allowed.map(({ path, version }) => `${version} ${path}`));
  const strays: Stray[] = [];
  for (const change of changes) {
    const stray = allowed.has(`${versionOf(change)} ${change.path}`) ? undefined : await judge(ctx, task, change);
    if (stray) strays.push(stray);
  }
  return strays;
}

export async function withoutStrays(repo: Repo, tree: string, strays: Stray[]): Promise<string> {
  return editTree(
    repo.git,
    tree,
    await Promise.all(strays.map(async ({ path, trimmed }) => ({ path, entry: await trimmed() }))),
  );
}
