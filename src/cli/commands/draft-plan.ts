import { UserError } from "../../base/errors.js";
import type { DraftPlanRequest } from "../../model/requests.js";
import { type Invocation, invoke } from "../invoke.js";
import { planDraftView } from "../output/plan-view.js";
import { argumentOrStdin } from "../stdin.js";

const draftFlags = ["overwrite", "agent", "jobs", "stack", "target", "land", "sandbox", "timeout"];

/** Without --draft, `ambit plan` needs a file that exists. */
export function requirePlanFile(file: string | undefined, { overwrite }: { overwrite?: boolean }): string {
  const hints = ["Run a plan: ambit plan FILE", "Have an agent write one: ambit plan --draft GOAL"];
  if (overwrite) throw new UserError("usage", "--overwrite works only with --draft.", hints);
  if (file === undefined) throw new UserError("usage", "`ambit plan` needs a file, or --draft.", hints);
  return file;
}

/** `ambit plan [FILE] --draft GOAL` */
export async function invokeDraftPlan(
  invocation: Invocation,
  file: string | undefined,
  { draft, ...flags }: Omit<DraftPlanRequest, "goal"> & { draft: string },
): Promise<void> {
  const other = Object.keys(flags).find((flag) => !draftFlags.includes(flag));
  if (other) {
    const flag = `--${other.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    throw new UserError("usage", `${flag} does not work with --draft, which runs no task.`, [
      `Leave it out now, and give it when you run the plan: ambit plan FILE ${flag}`,
    ]);
  }
  // In `--draft Add retries` without quotes, the second word would become the file's name.
  if (file !== undefined && !/\.(toml|json)$/i.test(file))
    throw new UserError("usage", `The name of a drafted plan must end in .toml or .json, and "${file}" does not.`, [
      'Put the goal in quotes: ambit plan tasks.toml --draft "Add invoice retries"',
    ]);
  const request = { goal: await argumentOrStdin(draft, "goal"), file, ...flags, command: invocation.trailing };
  return invoke(invocation, (ambit, o) => ambit.draftPlan(request, o), planDraftView);
}
