import type { Project } from "../../context/project.js";
import type { Success } from "../../model/outcome.js";
import { findCard, findTask } from "./find.js";
import { summarize } from "./summary.js";

/** A task, or a card and so its task. */
export interface About {
  task?: string;
  card?: string;
}

/** Where a task stands, if it is with an agent, in the queue or in the line. From there on it may take an hour. */
export async function underWay(project: Project, { task: name, card }: About): Promise<Success | undefined> {
  const found = await findTask(project, card === undefined ? name : (await findCard(project, card)).task);
  if (!found.turn && found.phase !== "landing" && found.phase !== "waiting") return undefined;
  const task = await summarize(project.store, found);
  return { outcome: "ok", task, message: `${task.id} is under way: ${task.state}.` };
}
