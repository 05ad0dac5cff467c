import { basename } from "node:path";
import which from "which";
import { inheritedEnvironment } from "../../../base/environment.js";
import { messageOf } from "../../../base/errors.js";
import { readJson, writeJson } from "../../../base/files.js";
import { redact } from "../../../base/redact.js";
import type { Context } from "../../../context/context.js";
import { taskFile } from "../../../context/repo.js";
import type { TaskOutcome } from "../../../model/outcome.js";
import { hasEnded, type Task } from "../../../model/task.js";
import { desktopCommand, startNotifier } from "./notifier.js";

const timeoutSeconds = 30;

/** Whether an outcome leaves the task ended or waiting for a person. Whoever stopped a task needs no word of it. */
function isNews(task: Task, { outcome }: TaskOutcome): boolean {
  if (["granted", "started", "queued"].includes(outcome) || (task.stopped && !hasEnded(task))) return false;
  // A claimed task that has changed nothing yet is still the user's to work on.
  return outcome !== "unchanged" || hasEnded(task);
}

/** Equal for two tries that end in the same way. It leaves out messages, which have times and paths of logs. */
function stateKey(task: Task, result: TaskOutcome): string {
  const checks = "checks" in result ? (result.checks ?? []) : [];
  return JSON.stringify([
    result.outcome,
    result.outcome === "error" && result.error.code,
    task.phase,
    task.heldBy,
    task.proposal?.tree,
    task.landings.length,
    task.lastTurn?.failure,
    checks.filter(({ status }) => status === "failed" || status === "timed-out").map(({ name }) => name),
    // Nobody watches a turn in the background, so its end is news even if it changed nothing.
    task.background && task.turns,
  ]);
}

function eventOf({ checkout }: Context["repo"], task: Task, result: TaskOutcome) {
  return {
    event: hasEnded(task) ? "ended" : "needs-person",
    at: new Date().toISOString(),
    repository: checkout,
    outcome: result.outcome,
    message: redact(result.message),
    task: result.task,
    options: result.options ?? [],
  };
}

/** Starts the configured notifier, unless it has been told of this state already. It never fails the caller. */
export async function sendNotification(
  { repo, settings, output }: Context<"repo" | "settings" | "output">,
  id: string,
  result: TaskOutcome,
): Promise<void> {
  const { notify } = settings.config;
  const task = await repo.store.task(id);
  if (!notify || !isNews(task, result)) return;
  const [file, key] = [taskFile(repo, id, "notified.json"), stateKey(task, result)];
  const event = eventOf(repo, task, result);
  const title = `${basename(repo.checkout)}: ${task.name ?? id} ${hasEnded(task) ? task.phase : "needs you"}`;
  const argv = notify === true ? desktopCommand(title, event.message) : ["/bin/sh", "-c", notify];
  const env = inheritedEnvironment();
  try {
    if (readJson<string>(file) === key) return;
    if (!which.sync(argv[0] as string, { nothrow: true, path: env.PATH }))
      return output.note(`No notification was shown, because ${argv[0]} is not installed. Set notify to a command.`);
    const cwd = settings.source?.checkout ?? repo.checkout;
    startNotifier({ argv, cwd, env, folder: repo.stateDir, timeoutSeconds }, id, `${JSON.stringify(event)}\n`);
    writeJson(file, key);
  } catch (error) {
    output.note(`The notifier could not be started: ${messageOf(error)}`);
  }
}
