import { ActivityFile } from "../../context/activity.js";
import type { Context } from "../../context/context.js";
import type { Job } from "../tasks/supervision/jobs.js";
import type { Instructions } from "./turn.js";

function showingWaits(job: Job, activity: ActivityFile): Job {
  const acquire = async () => {
    activity.begin({ text: "Waiting for a free job", needsJob: true });
    const isGranted = await job.acquire();
    activity.begin({ text: "" });
    return isGranted;
  };
  return { ...job, acquire };
}

/** Runs `work` so that its progress, and any wait for a job, shows in `ambit status` as the task's activity. */
export async function withActivityFile<T>(
  ctx: Context,
  id: string,
  instructions: Instructions,
  work: (ctx: Context, instructions: Instructions) => Promise<T>,
): Promise<T> {
  const activity = new ActivityFile(ctx.repo, id);
  const job = instructions.job && showingWaits(instructions.job, activity);
  try {
    return await work({ ...ctx, output: activity.feeding(ctx.output) }, { ...instructions, job });
  } finally {
    activity.close();
  }
}
