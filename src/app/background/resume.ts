import type { Context } from "../../context/context.js";
import type { TaskOutcome } from "../../model/outcome.js";
import type { ResumeRequest } from "../../model/requests.js";
import { requireTerminalFor } from "../run/request.js";
import { resume } from "../run/resume.js";
import { findOwnTask } from "../tasks/find.js";
import { continueInBackground } from "./hand-off.js";
import { waitForTasks } from "./wait.js";

/** A background task goes on in the background. Without `detach`, the call then waits for its outcome. */
export async function resumeAnywhere(ctx: Context, request: ResumeRequest): Promise<TaskOutcome> {
  const { detach, interactive } = request;
  requireTerminalFor(request);
  const { background } = await findOwnTask(ctx, request.task);
  if (!detach && (!background || interactive)) return resume(ctx, request);
  return resume(ctx, request, async (_, id, instructions) => {
    const outcome = await continueInBackground(ctx, id, instructions);
    if (detach) return outcome;
    ctx.output.progress({
      kind: "info",
      task: id,
      text: `${id} goes on in the background. Ctrl-C ends only this wait.`,
    });
    return (await waitForTasks(ctx, [id]))[0] as TaskOutcome;
  });
}
