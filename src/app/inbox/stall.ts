import { turnLog } from "../../agents/run.js";
import type { Context } from "../../context/context.js";
import { outputTo } from "../../context/output.js";
import type { Stall } from "../../model/board.js";
import type { TaskOutcome, TaskSummary } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { report } from "../proposals/report.js";
import { plainText } from "../queries/logs/cursor.js";
import { tailOf } from "../tasks/log-tail.js";

type Parts = Context<"repo" | "settings" | "caller">;

const maxOutputLines = 20;

function stall(kind: Stall["kind"], message: string, more?: Partial<Stall>): Stall {
  return { kind, message, hints: [], checks: [], paths: [], ...more };
}

async function lastOutput({ repo }: Parts, { id, turns }: Task): Promise<string | undefined> {
  const tail = await tailOf(turnLog(repo, id, turns));
  // The events of an agent CLI are for its adapter, which has put the cause into the message.
  const lines = tail?.text.split("\n").filter((line) => line.trim() && !line.startsWith("{")) ?? [];
  return plainText(lines.slice(-maxOutputLines).join("\n").slice(-4000)) || undefined;
}

async function fromOutcome(ctx: Parts, task: Task, outcome: TaskOutcome): Promise<Stall> {
  const { message } = outcome;
  switch (outcome.outcome) {
    case "check-failed":
      return stall(outcome.targetRed ? "target-red" : "check-failed", message, { checks: outcome.checks });
    case "agent-failed":
      return stall("crashed", message, { output: await lastOutput(ctx, task) });
    case "conflict":
      return stall("conflict", message, { paths: outcome.reconciliation.conflicts.map(({ path }) => path) });
    case "root-diverged":
      return stall("obstacle", message, { paths: outcome.paths });
    case "lease-lost":
      return stall("lapsed", message);
    case "in-review":
      return stall("pull", message);
    case "proposed":
      return stall("ready", message);
    case "error":
      return outcome.error.code === "stopped"
        ? stall("stopped", message)
        : stall("obstacle", message, { hints: outcome.error.hints });
    default:
      return stall("obstacle", message);
  }
}

/** Says why a task that needs a person stands still. Where `ambit wait` has an outcome for it, this is that outcome. */
export async function stallOf(ctx: Parts, task: Task, { state, needs = [] }: TaskSummary): Promise<Stall> {
  const { id, phase, halt, verdict, stopped, lastTurn, claim, agent } = task;
  if (stopped && (phase === "working" || phase === "waiting")) return stall("stopped", `${id} was stopped.`);
  if (halt?.outcome) return fromOutcome(ctx, task, halt.outcome);
  if (needs[0]?.name === "wait") return stall("stopped", `No supervisor is running, so ${id} does not go on.`);
  if (phase === "landing") return stall("stopped", `${id} is in the queue, but nothing is landing it.`);
  if (phase === "reconciling" && !task.reconciliation) return stall("conflict", `${id}: ${state}.`);
  if (phase === "waiting" || (phase === "working" && !lastTurn?.failure && !verdict))
    return claim === "lapsed" && !agent
      ? stall("lapsed", `The claim of ${id} has lapsed, so other tasks can take its paths. Its work is kept.`)
      : stall("stopped", `Nothing is running for ${id}. Its work is kept.`);
  const notes = new Set<string>();
  const found = await fromOutcome(ctx, task, await report({ ...ctx, output: outputTo(notes) }, task));
  return { ...found, hints: [...found.hints, ...notes] };
}
