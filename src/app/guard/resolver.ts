import type { HookCall } from "../../agents/hooks/call.js";
import { fileOfEdit, pathIn } from "../../agents/hooks/paths.js";
import type { Repo } from "../../context/repo.js";

/** A resolver has no claim. It may write only in its worktree, and its changes are verified when it exits. */
export function guardResolver({ location }: Repo, { cwd, edits }: HookCall): string | undefined {
  const outside = edits.map((edit) => fileOfEdit(cwd, edit)).find((file) => pathIn(location.top, file) === undefined);
  return outside && `Ambit denied this edit: ${outside} is outside the worktree in which you resolve, ${location.top}.`;
}
