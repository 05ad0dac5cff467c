import { adapters } from "../../agents/adapters.js";
import { ambitCommand } from "../../agents/run.js";
import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Success } from "../../model/outcome.js";
import { workspacesFolder } from "../../workspace/worktree.js";
import { requirePerson } from "../tasks/find.js";

const instructions = `## Ambit

Other agents work on this repository at the same time, and Ambit keeps you out of each other's way.
If you were told that you are an Ambit task already, follow that prompt instead of these steps.

1. Before you edit, claim the narrowest paths or \`file#symbol\`s that you need, with Ambit's \`claim\` tool.
2. Edit and run commands only in the workspace that the claim gives you, by absolute path. Never edit this checkout.
3. If you need another path, ask with \`widen\` before you write it. If a claim is refused, it says who has the path and why.
   With \`wait\`, \`widen\` gets you a held path together with that work. \`sync\` brings newer work into your workspace.
4. When you are done, \`land\`. If it reports a failed check or a conflict, fix that and land again.

Each tool is a command too, such as \`ambit claim "INTENT" -w PATH\`. If two intents truly exclude each other, ask the user.`;

/** Installs or removes the settings that make the user's own agent sessions in the checkout use Ambit. */
export async function initAgent(
  { repo, caller, output }: Context<"repo" | "caller" | "output">,
  { agent, remove }: { agent?: string; remove?: boolean },
): Promise<Success> {
  requirePerson(caller, "change an agent's settings");
  const settings = adapters.get(agent ?? "")?.settings;
  if (!settings) {
    throw new UserError(
      "no-agent",
      agent ? `Ambit does not know the settings of "${agent}".` : "--remove needs --agent.",
      [`Name one of: ${[...adapters.keys()].join(", ")}`],
    );
  }
  const { checkout } = repo;
  const { changed, notes } = remove
    ? settings.remove(checkout)
    : settings.install(checkout, { ambit: ambitCommand, writable: workspacesFolder(repo), instructions });
  for (const note of notes) output.note(note);
  if (changed.length === 0)
    return {
      outcome: "unchanged",
      message: `The project's settings for ${agent} ${remove ? "contain nothing from Ambit" : "are up to date"}.`,
    };
  const message = remove
    ? `Removed Ambit from ${changed.join(", ")}.`
    : `Added Ambit to ${changed.join(", ")}.\nSessions of ${agent} that you start here from now on must claim before they edit.`;
  return { outcome: "ok", message };
}
