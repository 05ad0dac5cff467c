import type { Context } from "../../../context/context.js";
import { onTargetIfValid } from "../../../landing/target-settings.js";
import type { TaskOutcome } from "../../../model/outcome.js";

/**
 * Gives a task's outcome to the notifier of its target. Without one, nothing more is read or loaded. With `mayBeOld`,
 * the settings are read again first.
 */
export async function announce(
  given: Context<"repo" | "settings" | "output">,
  result: TaskOutcome,
  mayBeOld = false,
): Promise<void> {
  const { task } = result;
  if (!task) return;
  const ctx = given.settings.target === task.target && !mayBeOld ? given : await onTargetIfValid(given, task.target);
  if (ctx.settings.config.notify) await (await import("./notify.js")).sendNotification(ctx, task.id, result);
}
