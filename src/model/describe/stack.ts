import { listSome } from "../../base/words.js";
import type { ReleasedParent } from "../stack/facts.js";
import { canEverLend, maxPasses, type Place, type Waiter } from "../stack/line.js";
import { quoted } from "./task.js";

/** Says whom a request that cannot start waits for, and what would let it start. */
export function describePlace(
  { blockers, unfrozen, stackWait }: Place,
  waiter: Waiter,
): { tasks: string[]; text: string } {
  const [first] = blockers;
  if (first) {
    const { task, path } = first;
    const canLend = waiter.stack && canEverLend(task, waiter);
    const frozen = task.land === "pr" ? "has pushed its work" : "has proposed its work";
    const until = task.claim === "waiting" ? "has had its turn" : canLend ? frozen : "has landed";
    const isPassedEnough = waiter.stack && task.claim === "waiting" && (task.passes ?? 0) >= maxPasses;
    const limit = isPassedEnough ? `${task.id} was passed ${maxPasses} times, and may not be passed again. ` : "";
    const text = `${limit}It waits for ${path} until ${task.id} ${until}: ${quoted(task.intent)}`;
    return { tasks: blockers.map((blocker) => blocker.task.id), text };
  }
  const tasks = unfrozen.length > 0 ? unfrozen.map(({ id }) => id) : (stackWait?.tasks ?? []);
  const names = listSome(tasks);
  if (unfrozen.length > 0) return { tasks, text: `It waits for a new proposal of ${names}.` };
  if (stackWait?.kind === "branches")
    return {
      tasks,
      text: `Its pull request can have only one base, and the work that it needs is not one chain. It waits for a merge of ${names}.`,
    };
  if (stackWait?.kind === "outdated")
    return {
      tasks,
      text: `The branch of ${names} lacks newer work of the target on its paths, so it waits until that has landed or changed.`,
    };
  const text =
    stackWait?.kind === "depth"
      ? `On top of ${names} it would be deeper than stack_depth allows, so it waits until the lowest task has landed.`
      : `The work of ${names} does not merge with the target and the rest, so it waits until that has landed or changed.`;
  return { tasks, text };
}

/** For the agent of a task whose parents were released. */
export function describeReleases(released: ReleasedParent[]): string {
  return [
    "This task began on top of other work, which was released and will never land:",
    ...released.map(({ task, intent }) => `- ${quoted(intent)} (task ${task})`),
    "Make your own change work without it. Do not bring that work back.",
  ].join("\n");
}
