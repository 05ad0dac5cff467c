import { execFile } from "node:child_process";
import { join } from "node:path";
import { split } from "shlex";
import type { Fleet } from "./fleet.js";
import type { Job } from "./jobs.js";
import type { Progress } from "./progress.js";
import type { Reply } from "./records.js";
import type { Supervisors } from "./supervisors.js";
import type { Clone } from "./world.js";

// What the soak's people have in common.

export interface Site {
  folder: string;
  fleet: Fleet;
  supervisors: Supervisors;
  progress: Progress;
}

/** A person gives up after this many commands for one task. */
export const maxCommands = 80;

/** The arguments of the first of these options that a reply offers. */
export function offeredBy({ options }: Reply, ...names: string[]): string[] | undefined {
  const [option] = names.flatMap((name) => options?.find((option) => option.name === name) ?? []);
  return option && split(option.command).slice(1);
}

export function agentArguments({ name, manner, anchor, extra, paths }: Job, behavior: string = manner): string[] {
  return [name, behavior, String(anchor), extra, ...paths];
}

/** Runs agent.sh in a workspace, without Ambit. Returns whether it succeeded. */
export function workByHand(folder: string, clone: Clone, task: string, cwd: string, args: string[]): Promise<boolean> {
  const env = { ...clone.env, AMBIT_TASK: task, SOAK_BY_HAND: "1" };
  return new Promise((resolve) =>
    execFile("sh", [join(folder, "agent.sh"), ...args], { cwd, env }, (error) => resolve(!error)),
  );
}
