import type { Context } from "../../context/context.js";
import type { Task } from "../../model/task.js";

type Land = Task["land"];

/**
 * How a new task lands. An agent could avoid a review by giving its work to a new task. So a task that it asks for waits
 * for a person if the agent's own task does, or if `ambit.toml` asks for that.
 */
export async function wayToLand(
  { repo, settings, caller, output }: Context<"repo" | "settings" | "caller" | "output">,
  asked: Land | undefined,
): Promise<Land> {
  const usual = settings.config.land;
  const { kind, task } = caller.actor;
  const land = asked ?? usual;
  if (land !== "auto" || kind === "person") return land;
  // The agent may be working for another repository.
  const own = task === undefined ? undefined : await repo.store.get("tasks", task);
  const required = own && own.land !== "auto" ? own.land : usual;
  if (required !== "auto")
    output.note(
      `The new work ${required === "pr" ? "becomes a pull request" : "waits for a review"}. Only a person may leave that out.`,
    );
  return required;
}
