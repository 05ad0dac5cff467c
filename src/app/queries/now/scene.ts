import type { Context } from "../../../context/context.js";
import type { Repo } from "../../../context/repo.js";
import { hasLiveDrainer } from "../../../landing/drainer.js";
import { describeTime } from "../../../model/describe/task.js";
import { isElsewhere } from "../../../model/machines.js";
import type { Wait } from "../../../model/outcome.js";
import { nextStep, stepsWithAgent } from "../../../model/phases.js";
import type { Queue } from "../../../model/queue.js";
import { Line } from "../../../model/stack/line.js";
import type { Task } from "../../../model/task.js";
import { isStarting } from "../../background/starting.js";
import { pausedUntil } from "../../conversation/pause.js";
import { isSetAside, maxUnderWay } from "../../tasks/supervision/jobs.js";
import { isDueInBackground } from "../../tasks/supervision/supervise.js";
import { liveSupervisor } from "../../tasks/supervision/supervisor.js";
import type { Surroundings } from "./needs.js";
import { otherTaskWaits } from "./waits.js";

/** What the journal says about the open tasks. It holds until the next event, or until a process dies. */
export interface Scene extends Surroundings {
  /** The queues that have tasks, each with its tasks in order. */
  queues: (Queue & { tasks: string[] })[];
  /** What each task waits for that has not been started. */
  waits: Map<string, { text: string; waitsFor?: Wait[] }>;
}

export async function surroundingsOf(repo: Repo, tasks: Task[]): Promise<Omit<Scene, "waits">> {
  const { store } = repo;
  const queued = tasks.filter(({ phase }) => phase === "landing").sort((a, b) => a.ticket - b.ticket);
  const [queues, draining]: [Scene["queues"], string[]] = [[], []];
  for (const target of new Set(queued.map((task) => task.target))) {
    const queue = await store.queue(target);
    queues.push({ ...queue, tasks: queued.filter((task) => task.target === target).map(({ id }) => id) });
    if (await hasLiveDrainer(store, queue)) draining.push(target);
  }
  const cards = tasks.some(({ phase }) => phase === "reconciling") ? await store.openCards() : [];
  const due = tasks.filter((task) => isDueInBackground(task) && !isElsewhere(task, repo.team));
  const abandoned = due.length > 0 && !isStarting(repo) && !(await liveSupervisor(repo, store)) ? due : [];
  return { queues, draining, cards, abandoned: new Set(abandoned.map(({ id }) => id)) };
}

/** A background task gets no process until its agent can start. */
function awaitsJob(task: Task): boolean {
  return isDueInBackground(task) && !task.supervisor && stepsWithAgent.includes(nextStep(task));
}

/** Only the supervisor knows which jobs are taken. This works it out from the tasks that the supervisor has. */
function isJobFree({ background }: Task, underWay: Task[], jobs: number): boolean {
  const busy = underWay.filter((task) => task.turn || [...stepsWithAgent, "resolve"].includes(nextStep(task)));
  const plan = background?.plan;
  const isPlanFull = plan && busy.filter((task) => task.background?.plan?.id === plan.id).length >= plan.jobs;
  return !isPlanFull && busy.length < jobs && underWay.length < maxUnderWay(jobs);
}

/** `open` are all open tasks. The waits are found for those in `wanted`. */
export async function sceneOf(
  { repo, settings }: Context<"repo" | "settings">,
  open: Task[],
  wanted = open,
): Promise<Scene> {
  const waits: Scene["waits"] = new Map();
  const pauses = new Map<string, number | undefined>();
  const underWay = open.filter(
    (task) => task.background && task.supervisor && !isElsewhere(task, repo.team) && !isSetAside(task),
  );
  const line = new Line(open, settings.rules);
  for (const task of wanted) {
    const { id, agent } = task;
    const waitsFor = otherTaskWaits(task, open, line);
    if (waitsFor.length > 0)
      waits.set(id, { text: waitsFor[0]?.kind === "parent" ? "cleared, waiting" : "waiting", waitsFor });
    if (waitsFor.length > 0 || !awaitsJob(task)) continue;
    const key = agent?.name ?? JSON.stringify([agent?.shell, agent?.argv]);
    if (!pauses.has(key)) pauses.set(key, await pausedUntil(repo, agent));
    const until = pauses.get(key);
    const text = until ? `paused until ${describeTime(until)} by a usage limit` : "waiting";
    const canStart = !until && !isElsewhere(task, repo.team) && isJobFree(task, underWay, settings.config.jobs);
    waits.set(id, canStart ? { text: "starting" } : { text, waitsFor: [{ kind: until ? "usage-limit" : "job" }] });
  }
  return { ...(await surroundingsOf(repo, open)), waits };
}
