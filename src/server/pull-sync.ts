import type { Service } from "../api/service.js";
import { syncPulls } from "../app/pulls/pulls.js";
import { answerPulls, tasksThatCanAnswer } from "../app/talk/answer-pulls.js";
import { messageOf } from "../base/errors.js";
import type { Success } from "../model/outcome.js";

/** Returns a function that gives tasks the news on their pull requests. After pushes, it looks for conflicts first. */
export function pullSync(service: Service, report: (problem: unknown) => void): (hasPushes: boolean) => Promise<void> {
  async function sync(hasPushes: boolean): Promise<unknown[]> {
    const isIdle = async () =>
      (
        await service.quickQuery(async ({ repo }): Promise<Success> => {
          const tasks = await tasksThatCanAnswer(repo);
          return { outcome: tasks.length > 0 ? "ok" : "unchanged", message: "" };
        })
      ).outcome === "unchanged";
    // A command would also start the supervisor, which a server that is only looked at must not do.
    if (!hasPushes && (await isIdle())) return [];
    const { notes = [] } = await service.command(async (ctx): Promise<Success> => {
      if (hasPushes) await syncPulls(ctx);
      await answerPulls(ctx);
      return { outcome: "ok", message: "" };
    });
    return notes;
  }

  let reported: string[] = [];
  return async (hasPushes) => {
    const found = await sync(hasPushes).catch((error) => (service.signal.aborted ? [] : [error]));
    // A lasting problem is told once, and not every minute.
    for (const one of found) if (hasPushes || !reported.includes(messageOf(one))) report(one);
    reported = found.map(messageOf);
  };
}
