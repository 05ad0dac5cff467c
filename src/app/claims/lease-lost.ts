import type { Project } from "../../context/project.js";
import { type Collision, collisions, type Standing } from "../../model/grants.js";
import type { NotGranted, Option } from "../../model/outcome.js";
import { type Task, ungiven } from "../../model/task.js";
import type { Scope } from "../../scope/region.js";
import { option, taskOption } from "../tasks/options.js";
import { summarize } from "../tasks/summary.js";
import { refusal } from "./refusal.js";

export async function currentBlockers(
  project: Project,
  { id, target }: Task,
  scope: Scope,
  standing: Standing,
): Promise<Collision[]> {
  return collisions({ id, scope, standing }, await project.store.claimsNear(target, scope), project.rules);
}

function optionWhenFree(task: Task): Option {
  const { id, agent, due, heldBy, lastTurn } = task;
  if (heldBy) return option("card", ["cards", "show", heldBy], "Answer its checkpoint once the paths are free");
  return agent && (due === "turn" || lastTurn?.failure || ungiven(task).length > 0)
    ? taskOption("resume", id, "Run its agent once the paths are free")
    : taskOption("land", id, "Land it once the paths are free");
}

export async function leaseLost(project: Project, id: string, found: Collision[]): Promise<NotGranted> {
  const task = await project.store.task(id);
  const options = [optionWhenFree(task), taskOption("release", id, "Release it; its work stays saved")];
  const refused = await refusal(
    project,
    `The lease of ${id} expired, and another task now holds its paths. Its work is kept.`,
    task.scope,
    found,
    options,
  );
  return { ...refused, outcome: "lease-lost", task: await summarize(project.store, task) };
}
