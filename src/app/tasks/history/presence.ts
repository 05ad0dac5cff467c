// The journal says that a task landed. Since then the target may have been rebased, squashed, reset or reverted.

import pMap from "p-map";
import { hasCode } from "../../../base/errors.js";
import { shortId } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import { type Commit, isAncestor } from "../../../git/objects.js";
import type { TaskSummary } from "../../../model/outcome.js";
import { landedCommits, type Task } from "../../../model/task.js";
import type { Reader } from "../../../store/reader.js";
import { summarize } from "../summary.js";
import { knownTipFor, tipFor } from "../tip.js";
import { hasMostLines, hasNothingToRevert, netChanges, ownCommits, sideOf } from "./content.js";
import { type LogEntry, readLog } from "./log.js";
import { type Presence, type Recorded, replay } from "./replay.js";

/**
 * How closely to look. A `list` reads the log, and files only for a task that the log does not name. A `detail` also
 * finds a revert that does not say what it reverts. Only a `decision` uses the network.
 */
type Purpose = "list" | "detail" | "decision";

const maxLogLength = 5000;
const maxClockErrorMs = 24 * 3_600_000;
const maxPathsPerCommand = 200;

interface Inquiry extends Recorded {
  ctx: Context<"repo" | "settings" | "caller">;
  tip: Commit;
  purpose: Purpose;
}

function inJournal(task: Task): Presence {
  return task.undoneBy ? { kind: "undone", by: task.undoneBy } : { kind: "present", commits: landedCommits(task) };
}

/** Looks for a task that the recent log does not name, in the whole history. */
async function inOlderHistory(inquiry: Inquiry, task: Task): Promise<Presence | undefined> {
  const { ctx, tip, purpose } = inquiry;
  const { git } = ctx.repo;
  if (await isAncestor(git, landedCommits(task).at(-1) as string, tip.commit)) return inJournal(task);
  if (purpose === "list") return undefined;
  const log = await readLog(git, ["--fixed-strings", `--grep=${task.id}`, tip.commit]);
  return replay(log, inquiry).get(task.id);
}

/** Whether a commit is not the work of a task in this journal. */
async function isByHand({ ctx, taskOf }: Inquiry, { commit, tasks }: LogEntry): Promise<boolean> {
  const known = await Promise.all(tasks.map((id) => ctx.repo.store.get("tasks", id)));
  return !taskOf.has(commit) && !known.some(Boolean);
}

/** Corrects what the log says about a task by what the target's files say. */
async function byContent(inquiry: Inquiry, task: Task, logged: Presence | undefined): Promise<Presence> {
  const { ctx, tip } = inquiry;
  const { git, store } = ctx.repo;
  const carriers = logged?.kind === "present" ? logged.commits : [];
  const own = await ownCommits(git, ctx.settings.rules, task, carriers);
  const changes = await netChanges(git, own);
  if (changes.length === 0) return logged ?? { kind: "gone" };
  const side = await sideOf(git, tip, changes);
  const paths = changes.slice(0, maxPathsPerCommand).map(({ path }) => path);

  if (logged?.kind === "present") {
    if (side === "after") return logged;
    const later = await readLog(git, [`${carriers.at(-1)}..${tip.commit}`], paths);
    if (side === "before" && later.length === 0) return { kind: "gone" };
    // A later task that replaced this one's work has built on it, and has not reverted it.
    for (const entry of later) {
      if (!(await isByHand(inquiry, entry))) continue;
      const isReverted = side === "before" || (await hasNothingToRevert(git, tip, own));
      return isReverted ? { kind: "reverted", commit: entry.commit } : logged;
    }
    return logged;
  }

  const absence: Presence = logged ?? { kind: "gone" };
  if (side === "before" || (!side && (logged || !(await hasMostLines(git, tip, changes))))) return absence;
  // The work is there, but another task may have done it again.
  const [last] = await readLog(git, ["-1", tip.commit], paths);
  const others = await Promise.all((last?.tasks ?? []).map((id) => store.get("tasks", id)));
  const isRedone = others.some(
    (other) => other && other.id !== task.id && (logged || (side && landedCommits(other).includes(last?.commit ?? ""))),
  );
  return isRedone ? absence : { kind: "present", commits: [] };
}

async function onOneTarget(
  ctx: Context<"repo" | "settings" | "caller">,
  tasks: Task[],
  purpose: Purpose,
): Promise<[string, Presence][]> {
  const { git, store, team } = ctx.repo;
  const [first] = tasks as [Task];
  const tip = await (purpose === "decision"
    ? tipFor(ctx, { land: first.land, target: first.target })
    : knownTipFor(ctx, first).catch((error) => (hasCode(error, "no-target") ? undefined : Promise.reject(error))));
  if (!tip) return [];
  const since = tasks.reduce((time, { createdAt }) => Math.min(time, createdAt), Infinity) - maxClockErrorMs;
  const [log, undos] = await Promise.all([
    readLog(git, [`--since=${new Date(since).toISOString()}`, `-${maxLogLength}`, tip.commit]),
    store.events({ type: "task.undone" }),
  ]);
  const inquiry: Inquiry = {
    ...{ ctx, tip, purpose },
    taskOf: new Map(tasks.flatMap((task) => landedCommits(task).map((commit) => [commit, task.id] as const))),
    undoes: new Map(undos.flatMap((it) => (it.type === "task.undone" ? [[it.data.by, it.subject] as const] : []))),
  };
  const logged = replay(log, inquiry);
  // The newest commits, as far back as all are those that these tasks landed as.
  const firstOther = log.findIndex(({ commit }) => !inquiry.taskOf.has(commit));
  const untouched = new Set(log.slice(0, firstOther < 0 ? undefined : firstOther).map(({ commit }) => commit));
  const mayBeBehind = purpose !== "decision" && (first.land === "pr" || team?.remote || ctx.settings.config.push);

  const presenceOf = async (task: Task): Promise<Presence> => {
    if (mayBeBehind && !logged.has(task.undoneBy ?? task.id)) return inJournal(task);
    const found = logged.get(task.id) ?? (await inOlderHistory(inquiry, task));
    const isSettled =
      found && (purpose === "list" || (found.kind === "present" && untouched.has(found.commits[0] ?? "")));
    return isSettled ? found : byContent(inquiry, task, found);
  };
  return pMap(tasks, async (task) => [task.id, await presenceOf(task)], { concurrency: 4 });
}

/** Asks git which of these tasks are still on their targets. Those that landed no commit are left out. */
export async function presencesOf(
  ctx: Context<"repo" | "settings" | "caller">,
  tasks: Task[],
  purpose: Purpose,
): Promise<Map<string, Presence>> {
  const groups = new Map<string, Task[]>();
  for (const task of tasks.filter((it) => landedCommits(it).length > 0)) {
    const key = `${task.land === "pr"} ${task.target}`;
    if (!groups.get(key)?.push(task)) groups.set(key, [task]);
  }
  return new Map((await Promise.all([...groups.values()].map((group) => onOneTarget(ctx, group, purpose)))).flat());
}

/** Summarizes a task, with what has become of its work since it landed. */
export async function summarizeWith(reader: Reader, task: Task, presence: Presence | undefined): Promise<TaskSummary> {
  if (!presence || task.phase !== "landed") return summarize(reader, task);
  const summary = await summarize(reader, { ...task, undoneBy: presence.kind === "undone" ? presence.by : undefined });
  return { ...summary, state: summary.state + sinceLanding(task, presence) };
}

function sinceLanding(task: Task, presence: Presence): string {
  if (presence.kind === "reverted") return `, reverted by ${shortId(presence.commit)}`;
  if (presence.kind === "gone") return `, no longer on ${task.target}`;
  const now = presence.kind === "present" ? presence.commits.at(-1) : undefined;
  return now && !landedCommits(task).includes(now) ? `, now ${shortId(now)}` : "";
}
