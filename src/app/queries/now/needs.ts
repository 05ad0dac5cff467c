import { isDeadOnThisMachine } from "../../../base/processes.js";
import { type Card, isConflictCard } from "../../../model/cards/card.js";
import type { Option } from "../../../model/outcome.js";
import { awaitsParent } from "../../../model/stack/facts.js";
import { hasEnded, type Task } from "../../../model/task.js";
import { option } from "../../tasks/options.js";
import { isDueInBackground, isRunning, isSupervised } from "../../tasks/supervision/supervise.js";

/** What works on tasks besides their own processes. */
export interface Surroundings {
  /** The open cards. */
  cards: Card[];
  /** The targets whose queue a process is draining. */
  draining: string[];
  /** The background tasks that have no supervisor to take their next step. */
  abandoned: Set<string>;
}

export function cardInResolver({ id }: Task, { cards }: Surroundings): Card | undefined {
  return cards.find(({ task, resolution }) => {
    return task === id && resolution?.worker && !isDeadOnThisMachine(resolution.worker.process);
  });
}

/** Whether a process works on the task, or will when its turn comes. */
export function isUnderWay(task: Task, around: Surroundings): boolean {
  if (isSupervised(task) || isRunning(task) || cardInResolver(task, around)) return true;
  if (task.phase === "landing" && around.draining.includes(task.target)) return true;
  return isDueInBackground(task) && !around.abandoned.has(task.id);
}

function optionsFor(task: Task, { cards }: Surroundings): Option[] {
  const { agent, verdict, phase, heldBy } = task;
  const run = (verb: string, description: string, ...more: string[]) =>
    option(verb, [verb, task.name ?? task.id, ...more], description);
  const resume = run("resume", "Run its agent again");
  const land = run("land", "Check it and land it");
  if (isDueInBackground(task)) return [run("wait", "Start a supervisor, which carries on")];
  if (task.halt?.outcome && !heldBy) return [run("wait", "See why it cannot go on"), run("resume", "Try again")];
  if (task.question !== undefined) return [run("resume", "Answer it", "ANSWER")];
  const card = heldBy ?? cards.find((it) => it.task === task.id && isConflictCard(it))?.id;
  if (card) return [option("card", ["cards", "show", card], "See what it needs")];
  if (phase === "in-review") return [run("land", "Record the merge of its pull request, once that is done")];
  if (phase === "waiting") return [run("resume", "Wait for its paths again", ...(task.background ? [] : ["--wait"]))];
  if (phase === "working") {
    if (!agent)
      return task.claim === "lapsed"
        ? [run("renew", "Claim its paths again"), run("propose", "Take its work as it is, to read and to land")]
        : [];
    const isCrash = task.lastTurn?.failure && !task.stopped;
    return isCrash ? [run("logs", "See what its agent said"), resume] : [resume];
  }
  if (phase === "reconciling") return [agent ? resume : run("resolve", "Have an agent resolve it"), land];
  if (verdict?.kind === "check-failed") return [run("logs", "See the failure"), agent ? resume : land];
  return phase === "proposed" && !verdict ? [run("diff", "See what it changed"), land] : [land];
}

/** The commands with which a person can move a task on. Undefined unless the task stands still until someone does. */
export function needsOf(task: Task, around: Surroundings): Option[] | undefined {
  if (hasEnded(task) || awaitsParent(task) || isUnderWay(task, around)) return undefined;
  const options = optionsFor(task, around);
  return options.length > 0 ? options : undefined;
}
