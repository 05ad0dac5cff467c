import type { Repo } from "../../../context/repo.js";
import type { Task } from "../../../model/task.js";

/** Whether the task needs a review, and nobody has asked to land its latest work. */
export async function lacksApproval({ store }: Repo, { id, land }: Task): Promise<boolean> {
  if (land !== "review") return false;
  let proposed: string | undefined;
  let approved: string | undefined;
  for (const event of await store.events({ subject: id })) {
    if (event.type === "scope.checked") proposed = event.data.proposal.tree;
    const isCleared = event.type === "task.returned" && event.data.kind === "awaits-parent";
    if (isCleared || event.type === "task.queued") approved = proposed;
  }
  return approved === undefined || approved !== proposed;
}
