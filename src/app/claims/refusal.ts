import { join } from "node:path";
import { readText } from "../../base/files.js";
import { count, listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { detachedHead, gitIn, slotOf } from "../../context/slots.js";
import { statusOf } from "../../git/status.js";
import { readTextBlob } from "../../git/text.js";
import type { CardAction } from "../../model/cards/action.js";
import { quoted } from "../../model/describe/task.js";
import { repositorySubject } from "../../model/events.js";
import { type Collision, modesCollide, writes } from "../../model/grants.js";
import type { Blocker, NotGranted, Option } from "../../model/outcome.js";
import { type Agent, activeBase, activeWorkspace, type Task } from "../../model/task.js";
import { describeRegion, patternsOf } from "../../scope/describe.js";
import { matches } from "../../scope/match.js";
import { overlap, subtract, trackedOverlap } from "../../scope/overlap.js";
import { fileRegion } from "../../scope/parse.js";
import type { Entry, Region, Scope } from "../../scope/region.js";
import { dividedFiles } from "../../scope/symbols.js";
import type { Transaction } from "../../store/transaction.js";
import { optionFor, relativePattern } from "../tasks/options.js";
import { summarize } from "../tasks/summary.js";
import { freeSymbols, suggestSharing } from "./advice.js";

/** How many blocking tasks are inspected and described in the message. `blockers` lists all of them. */
const maxExplained = 5;
const maxNotified = 50;

export interface Asker {
  from: string;
  /** The id of the task that asks, if it was recorded. */
  waiter?: string;
  intent: string;
  target: string;
  scope: Scope;
  /** The agent that would have started. */
  agent?: Agent;
}

export async function notifyHolders(
  tx: Transaction,
  { from, waiter, intent }: Asker,
  found: Collision[],
): Promise<void> {
  for (const { task, path } of found.slice(0, maxNotified))
    await tx.append(task.id, "claim.asked", { from, waiter, intent, path });
}

export async function recordRefusal(tx: Transaction, asker: Asker, found: Collision[]): Promise<void> {
  const { intent, target, scope } = asker;
  const blockers = found.slice(0, maxNotified).map(({ task, path }) => ({ task: task.id, path }));
  await tx.append(repositorySubject, "claim.refused", { run: asker.agent && true, intent, target, scope, blockers });
  await notifyHolders(tx, asker, found);
}

function literalStart({ pattern, kind }: Region): string {
  return kind === "literal" ? pattern : pattern.replace(/(^|\/)[^/]*[*?{\\].*$/s, "");
}

/** Prefers a tracked file as the example of an overlap. */
async function examplePath(
  { repo, settings }: Context<"repo" | "settings">,
  { task, path, held, wanted }: Collision,
): Promise<string> {
  if ([held, wanted].some(({ kind }) => kind === "literal")) return path;
  const [start = ""] = [literalStart(held), literalStart(wanted)].sort((a, b) => b.length - a.length);
  const args = [
    "--literal-pathspecs",
    "ls-tree",
    "-r",
    "-z",
    "--name-only",
    `refs/heads/${task.target}`,
    "--",
    start || ".",
  ];
  return trackedOverlap(held, wanted, settings.rules, await repo.git.records(args, { exits: [0, 128] })) ?? path;
}

export function blockersOf(ctx: Context<"repo" | "settings">, found: Collision[]): Promise<Blocker[]> {
  return Promise.all(
    found.map(async (collision, index) => ({
      task: await summarize(ctx.repo.store, collision.task),
      path: index < maxExplained ? await examplePath(ctx, collision) : collision.path,
    })),
  );
}

/** A fast estimate of the changed paths, good enough for advice. `narrow` itself does an exact check. */
async function changedSoFar(repo: Repo, task: Task): Promise<string[]> {
  const slot = slotOf(repo.location.commonDir, task.id, activeWorkspace(task));
  if (!slot) return [];
  const [git, options, base] = [gitIn(slot), { exits: [0, 128] }, activeBase(task) ?? "HEAD"];
  const hasCommits = detachedHead(slot) !== base;
  const [status, committed] = await Promise.all([
    statusOf(git, ["--untracked-files=all"], options),
    hasCommits ? git.records(["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, "HEAD"], options) : [],
  ]);
  return [...new Set([...status.map(({ path }) => path), ...committed])];
}

/** Returns the symbols that the holder has changed in a file, or the whole file if the symbols are unknown. */
async function changedPart(repo: Repo, holder: Task, path: string): Promise<Region> {
  const [{ changedSymbols }, before] = await Promise.all([
    import("../../symbols/judge.js"),
    readTextBlob(repo.git, `${activeBase(holder)}:${path}`),
  ]);
  const symbols = await changedSymbols(path, before, readText(join(activeWorkspace(holder) ?? "", path)));
  return { ...fileRegion(path), ...(symbols?.length && { symbols }) };
}

/**
 * Suggests how a holder could give up the paths that `scope` needs, except the files that it has changed. With `whole`,
 * suggests nothing unless the holder can give up all of them.
 */
export async function suggestNarrowing(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  holder: Task,
  scope: Scope,
  { whole = false } = {},
): Promise<CardAction | undefined> {
  const { rules } = settings;
  const { place } = caller;
  const isBlocked = (wanted: Entry) =>
    holder.scope.some((held) => modesCollide(held, wanted) && overlap(held, wanted, rules) !== undefined);
  const contested = scope.filter(isBlocked);
  const files = (await changedSoFar(repo, holder)).filter((path) =>
    contested.some((wanted) => matches(wanted, path, rules)),
  );
  const bySymbol = dividedFiles([...contested, ...holder.scope]);
  const parts = await Promise.all(
    files.map((path) => (bySymbol.includes(path) ? changedPart(repo, holder, path) : fileRegion(path))),
  );
  const changed = parts.filter((part) => contested.some((wanted) => overlap(wanted, part, rules) !== undefined));
  if (whole && changed.length > 0) return undefined;
  const releasable = contested.flatMap((wanted) => subtract(wanted, changed, rules) ?? []).filter(isBlocked);
  // A holder that would be left with nothing to write has not finished with those paths. It has yet to begin.
  if (writes(holder.scope).length > 0 && writes(holder.scope).every((held) => !subtract(held, releasable, rules)))
    return undefined;
  const patterns = [...new Set(releasable.flatMap(patternsOf))].map((pattern) => relativePattern(place, pattern));
  if (patterns.length === 0 || patterns.length > 30) return undefined;
  const description =
    changed.length === 0
      ? `${holder.id} has changed nothing there so far, and could give it up`
      : `${holder.id} has changed only ${listSome(changed.map(describeRegion), 3)} there so far, and could give up the rest`;
  return { kind: "narrow", task: holder.id, patterns, description };
}

const verbs = { write: "is writing", share: "shares", read: "is relying on" };

export function describeBlockers(found: Collision[], blockers: Blocker[]): string {
  const lines = blockers.slice(0, maxExplained).map(({ task, path }, index) => {
    const verb =
      task.claim === "waiting" ? "is ahead in the wait queue for" : verbs[(found[index] as Collision).held.mode];
    return `${task.id} ${verb} ${path}: ${quoted(task.intent)} (${task.holder}; ${task.phase}, ${task.state})`;
  });
  const rest = blockers.length - lines.length;
  return [...lines, ...(rest > 0 ? [`and ${count(rest, "more task")}`] : [])].join("\n");
}

/** Builds a refusal that says which tasks block the request, why, and what the caller can do. */
export async function refusal(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  headline: string,
  scope: Scope,
  found: Collision[],
  options: Option[],
): Promise<NotGranted> {
  const holders = found.slice(0, maxExplained).filter(({ task }) => task.claim === "live");
  const [blockers, narrow, free] = await Promise.all([
    blockersOf(ctx, found),
    Promise.all(holders.map(({ task }) => suggestNarrowing(ctx, task, scope))),
    freeSymbols(ctx, found.slice(0, maxExplained)),
  ]);
  await suggestSharing(ctx, found);
  return {
    outcome: "not-granted",
    message: `${headline}\n${describeBlockers(found, blockers)}`,
    blockers,
    options,
    narrow: narrow.filter((it) => it !== undefined).map(optionFor),
    ...(free.length > 0 && { freeSymbols: free }),
  };
}
