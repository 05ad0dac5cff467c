import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { currentEnvironment } from "../base/environment.js";
import { readJson, writeJson } from "../base/files.js";
import { listSome } from "../base/words.js";
import { agentStateTest } from "../context/agent-state.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { taskFile } from "../context/repo.js";
import { listSlots, type Slot } from "../context/slots.js";
import { changesBetween } from "../git/objects.js";
import type { Event } from "../model/events.js";
import type { Task } from "../model/task.js";
import { ranSetup } from "./setup.js";
import { type Area, ownOutputMark, surveyAreas } from "./survey.js";

interface Survey {
  areas: Area[];
  /** Every move that was open during the survey has a journal position after `from` and no later than `to`. */
  from: number;
  to: number;
}

type MoveEvent = Extract<Event, { type: "move.started" }>;

async function surveyNow(ctx: Context<"repo" | "settings">, workspace: string): Promise<Survey> {
  const { store } = ctx.repo;
  const lastSeq = await store.lastSeq();
  const open = (await store.all("queues")).flatMap(({ move }) => (move ? [move.seq - 1] : []));
  const areas = await surveyAreas(ctx, workspace);
  return { areas, from: Math.min(lastSeq, ...open), to: await store.lastSeq() };
}

/** Keyed by the abort signal of the call that the surveys belong to. */
const rounds = new WeakMap<AbortSignal, { running: Promise<unknown>; next?: Promise<Survey> }>();

/** The tasks of a plan share surveys. Each task gets a survey that starts after its request. */
function survey(ctx: Context<"repo" | "settings" | "signal">, workspace: string): Promise<Survey> {
  const round = rounds.get(ctx.signal) ?? { running: Promise.resolve() };
  rounds.set(ctx.signal, round);
  round.next ??= round.running.then(() => {
    const begun = surveyNow(ctx, workspace);
    rounds.set(ctx.signal, { running: begun.catch(() => {}) });
    return begun;
  });
  return round.next;
}

function surveyFile(repo: Repo, task: string): string {
  return taskFile(repo, task, "outside.json");
}

/** A survey that the watch of a task may still begin with. */
const madeAhead = new WeakMap<Repo, { task: string; survey: Survey; until: number }>();
const maxAheadMs = 2000;

/**
 * Makes the survey for a task's first watch while `prepare` resets a workspace for it. An earlier survey misses no write of
 * the agent's. It is dropped if it would blame the agent for more: the writes of a set-up, or the user's during a long wait.
 */
export async function withSurveyAhead(
  ctx: Context<"repo" | "settings" | "signal">,
  task: string,
  prepare: () => Promise<Slot>,
): Promise<Slot> {
  const other = listSlots(ctx.repo.location.commonDir).find(({ kind }) => kind === "work");
  if (!other) return prepare();
  const until = performance.now() + maxAheadMs;
  // Workspaces lie side by side, so any of them shows which folders to survey.
  const surveying = survey(ctx, other.path).catch(() => undefined);
  const slot = await prepare().finally(() => surveying);
  const found = await surveying;
  if (found && !ranSetup.has(slot) && dirname(slot.path) === dirname(other.path))
    madeAhead.set(ctx.repo, { task, survey: found, until });
  return slot;
}

/** Records the state outside a workspace. The record is a file, so that it remains if the supervisor is killed. */
export async function beginWatch(
  ctx: Context<"repo" | "settings" | "signal">,
  task: string,
  workspace: string,
): Promise<void> {
  const ahead = madeAhead.get(ctx.repo);
  madeAhead.delete(ctx.repo);
  const isUsable = ahead?.task === task && performance.now() < ahead.until;
  writeJson(surveyFile(ctx.repo, task), isUsable ? ahead.survey : await survey(ctx, workspace));
}

export function endWatch(repo: Repo, task: string): void {
  rmSync(surveyFile(repo, task), { force: true });
}

/** Whether a sequence of Ambit's own moves took a ref from one commit to another. */
function isExplainedByMoves(
  moves: MoveEvent[],
  ref: string,
  from: string | undefined,
  to: string | undefined,
): boolean {
  const reached = new Set([from]);
  for (const { subject, data } of moves) {
    if (ref === `refs/heads/${subject.slice("queue:".length)}` && reached.has(data.local?.from)) reached.add(data.to);
  }
  return reached.has(to);
}

/** A survey that ran during a move may have seen the move's files half written. */
async function pathsInFlight(repo: Repo, moves: MoveEvent[], before: Survey, after: Survey): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const { seq, data } of moves) {
    const { local, to } = data;
    if (!local?.checkout || (seq > before.to && seq <= after.from)) continue;
    for (const { path } of await changesBetween(repo.git, local.from, to)) paths.add(join(local.checkout, path));
  }
  return paths;
}

async function differences(
  { repo, settings }: Context<"repo" | "settings">,
  before: Survey,
  after: Survey,
): Promise<{ paths: string[]; watched: string[] }> {
  const started = (await repo.store.events({ type: "move.started", afterSeq: before.from })) as MoveEvent[];
  const moves = started.filter(({ actor }) => actor.clone === repo.team?.clone);
  const inFlight = await pathsInFlight(repo, moves, before, after);
  const [paths, watched] = [new Set<string>(), new Set<string>()];
  const env = currentEnvironment();
  const isStateNearby = agentStateTest(env, repo.checkout);
  for (const area of after.areas) {
    const earlier = before.areas.find(({ name }) => name === area.name);
    if (!earlier) continue;
    const isAgentState = area.kind === "watch" ? agentStateTest(env, area.name.replace(/^watch /, "")) : isStateNearby;
    const [old, now] = [new Map(earlier.marks), new Map(area.marks)];
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const marks = [old.get(name), now.get(name)] as const;
      if (marks[0] === marks[1] || marks.some((mark) => mark?.endsWith(ownOutputMark))) continue;
      if ((area.gap || earlier.gap) && marks.includes(undefined)) continue;
      if (inFlight.has(name) || (area.kind === "refs" && isExplainedByMoves(moves, name, ...marks))) continue;
      // Another repository's ref is named "ROOT: REF".
      if (isAgentState(name.split(": ")[0] as string)) continue;
      if (name.startsWith("refs/heads/ambit/K-")) continue;
      // Ambit's own fetches and pushes move these refs.
      if (settings.config.push && name.startsWith("refs/remotes/")) continue;
      paths.add(name);
      if (area.kind === "watch") watched.add(name);
    }
  }
  return { paths: [...paths], watched: [...watched] };
}

const maxListed = 1000;

/** If the task is being watched, records what changed outside its workspace since the last survey, and returns true. */
export async function compareOutside(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  task: Task,
  workspace: string,
): Promise<boolean> {
  const before = readJson<Survey>(surveyFile(ctx.repo, task.id));
  if (!before) return false;
  const after = await survey(ctx, workspace);
  const { paths, watched } = await differences(ctx, before, after);
  const notScanned = [...new Set([...before.areas, ...after.areas].flatMap(({ gap }) => gap ?? []))];
  if (notScanned.length > 0) ctx.output.note(`Not scanned for writes outside the workspace: ${listSome(notScanned)}.`);
  if (paths.length > maxListed)
    ctx.output.note(`${paths.length} things changed outside the workspace. The first ${maxListed} are listed.`);
  if (paths.length + notScanned.length > 0) {
    const listed = [...new Set([...watched, ...paths])].slice(0, maxListed);
    await ctx.repo.transact((tx) =>
      tx.append(task.id, "outside.seen", { paths: listed, watched: watched.slice(0, maxListed), notScanned }),
    );
  }
  writeJson(surveyFile(ctx.repo, task.id), after);
  return true;
}
