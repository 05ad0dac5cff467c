// The journal's record of this clone's background supervisor.

import { isDead, isOnThisHost, isThisProcess } from "../../../base/processes.js";
import type { Repo } from "../../../context/repo.js";
import type { Events } from "../../../model/events.js";
import { isElsewhere } from "../../../model/machines.js";
import { hasEnded, type Task } from "../../../model/task.js";
import type { Reader } from "../../../store/reader.js";

export type Supervisor = Events["supervisor.started"];

export function supervisorSubject({ team }: Pick<Repo, "team">): string {
  return `supervisor:${team?.clone ?? ""}`;
}

/** The supervisor that runs now. For one in another container, only its lease can tell. */
export async function liveSupervisor(repo: Pick<Repo, "team">, reader: Reader): Promise<Supervisor | undefined> {
  const subject = supervisorSubject(repo);
  const [event] = await reader.events({ subject, last: 1 });
  if (event?.type !== "supervisor.started") return undefined;
  const { process } = event.data;
  return (isOnThisHost(process) ? !isDead(process) : await reader.isLeased(subject)) ? event.data : undefined;
}

/** False for a supervisor that did not answer, and was replaced. */
export async function isTheSupervisor(repo: Pick<Repo, "team">, reader: Reader): Promise<boolean> {
  return isThisProcess((await liveSupervisor(repo, reader))?.process);
}

/** This clone's open background tasks, oldest first. */
export async function backgroundTasks({ team }: Pick<Repo, "team">, reader: Reader): Promise<Task[]> {
  return (await reader.tendedTasks())
    .filter((task) => task.background && !hasEnded(task) && !isElsewhere(task, team))
    .sort((a, b) => a.createdAt - b.createdAt || a.ticket - b.ticket);
}
