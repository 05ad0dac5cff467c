// Gives tasks to the supervisor, and starts one if none runs.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { ambitCommand } from "../../agents/run.js";
import { currentEnvironment } from "../../base/environment.js";
import { identify, isThisProcess } from "../../base/processes.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Success } from "../../model/outcome.js";
import { started } from "../run/started.js";
import type { Instructions } from "../run/turn.js";
import { backgroundTasks, liveSupervisor } from "../tasks/supervision/supervisor.js";
import { type HandOff, send } from "./channel.js";
import { needOf } from "./need.js";
import { isStarting, noteStarting } from "./starting.js";

export function supervisorLog({ stateDir }: Repo): string {
  return join(stateDir, "supervisor.log");
}

/** Lets the supervisor take the tasks. Until now this process held them, so that none ran without its environment. */
export function letGo(repo: Repo, ids: string[]): Promise<void> {
  return repo.transact(async (tx) => {
    for (const id of ids)
      if (isThisProcess((await tx.task(id)).supervisor)) await tx.append(id, "task.unsupervised", {});
  });
}

/** The new process holds the tasks until a supervisor has the hand-off, so the caller need not wait for it to start. */
async function spawnSupervisor(repo: Repo, handOff: HandOff): Promise<{ exitCode: Promise<number | null> }> {
  const [program, ...args] = [...ambitCommand, "supervise"];
  const log = openSync(supervisorLog(repo), "a");
  const child = spawn(program as string, args, {
    cwd: repo.checkout,
    env: handOff.env,
    detached: true,
    stdio: ["pipe", "ignore", log],
  });
  closeSync(log);
  const exitCode = new Promise<number | null>((resolve) => child.once("exit", resolve));
  await once(child, "spawn");
  child.unref();
  const ids = Object.keys(handOff.tasks);
  const process = identify(child.pid as number);
  if (handOff.actor.kind === "person") noteStarting(repo, process);
  if (ids.length > 0) {
    await repo.transact(async (tx) => {
      for (const id of ids) {
        const { supervisor, stopped } = await tx.task(id);
        if (isThisProcess(supervisor) && !stopped) await tx.append(id, "task.supervised", { process });
      }
    });
  }
  await new Promise((resolve) => child.stdin?.on("error", resolve).end(JSON.stringify(handOff), () => resolve(true)));
  return { exitCode };
}

function handOffOf({ caller }: Context<"caller">, tasks: HandOff["tasks"]): HandOff {
  return { actor: caller.actor, env: { ...currentEnvironment() }, tasks };
}

/** Gives background tasks that this process supervises to the supervisor. */
export async function handOff(ctx: Context<"repo" | "caller">, tasks: HandOff["tasks"]): Promise<void> {
  const { repo } = ctx;
  const message = handOffOf(ctx, tasks);
  try {
    const live = await liveSupervisor(repo, repo.store);
    if (!live || !(await send(repo.stateDir, live.socket, message))) await spawnSupervisor(repo, message);
  } finally {
    await letGo(repo, Object.keys(tasks));
  }
}

/** Has the supervisor go on with a task that this process supervises, now and after every later answer. */
export async function continueInBackground(
  ctx: Context,
  id: string,
  { intent, agent, message }: Instructions = {},
): Promise<Success> {
  const { checkout } = ctx.repo;
  await ctx.repo.transact(async (tx) => {
    if (!(await tx.task(id)).background) await tx.append(id, "task.detached", { checkout });
  });
  await handOff(ctx, { [id]: { intent, agent, message } });
  return started(ctx, id);
}

async function hasWork(ctx: Context<"repo" | "settings">): Promise<boolean> {
  for (const task of await backgroundTasks(ctx.repo, ctx.repo.store)) {
    const need = await needOf(ctx, task);
    if (need !== "nothing" && need !== "taken") return true;
  }
  return false;
}

/**
 * Starts a supervisor if background tasks have work and none runs. A task whose environment was lost takes the
 * caller's, so only a person's command does this. Returns the new process, if there is one.
 */
export async function reviveSupervisor(ctx: Context<"repo" | "settings" | "caller">) {
  const { repo } = ctx;
  if (ctx.caller.actor.kind !== "person") return undefined;
  const live = await liveSupervisor(repo, repo.store);
  if ((live && !live.isOfAgent) || !(await hasWork(ctx)) || (!live && isStarting(repo))) return undefined;
  const message = handOffOf(ctx, {});
  return live ? void (await send(repo.stateDir, live.socket, message)) : spawnSupervisor(repo, message);
}
