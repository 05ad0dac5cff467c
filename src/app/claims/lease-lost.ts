import type { Context } from "../../context/context.js";
import { type Collision, collisions, type Standing } from "../../model/grants.js";
import type { NotGranted, Option } from "../../model/outcome.js";
import { pendingHandOvers, type Task } from "../../model/task.js";
import type { Scope } from "../../scope/region.js";
import { option, taskOption } from "../tasks/options.js";
import { summarize } from "../tasks/summary.js";
import { refusal } from "./refusal.js";

export async function currentBlockers(
  { repo, settings }: Context<"repo" | "settings">,
  { id, target }: Task,
  scope: Scope,
  standing: Standing,
): Promise<Collision[]> {
  return collisions({ id, scope, standing }, await repo.store.claimsNear(target, scope), settings.rules);
}

function optionWhenFree(task: Task): Option {
  const { id, agent, due, heldBy, lastTurn } = task;
  if (heldBy) return option("card", ["cards", "show", heldBy], "Answer its checkpoint once the paths are free");
  return agent && (due === "turn" || lastTurn?.failure || pendingHandOvers(task).length > 0)
    ? taskOption("resume", id, "Run its agent once the paths are free")
    : taskOption("land", id, "Land it once the paths are free");
}

export async function leaseLost(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  id: string,
  found: Collision[],
): Promise<NotGranted> {
  const task = await ctx.repo.store.task(id);
  const options = [optionWhenFree(task), taskOption("release", id, "Release it; its work stays saved")];
  const refused = await refusal(
    ctx,
    `The lease of ${id} expired, and another task now holds its paths. Its work is kept.`,
    task.scope,
    found,
    options,
  );
  return { ...refused, outcome: "lease-lost", task: await summarize(ctx.repo.store, task) };
}
