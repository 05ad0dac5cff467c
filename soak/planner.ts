import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import { leaseSeconds } from "./chaos.js";
import type { Job } from "./jobs.js";
import { agentArguments, maxCommands, type Site } from "./people.js";
import { Person } from "./person.js";
import { type Reply, record } from "./records.js";
import type { User } from "./user.js";

/** Writes the plan's file, and returns the command that runs it. */
function writePlan(folder: string, jobs: Job[]): string[] {
  const { plan } = jobs[0] as Job;
  const tasks = jobs.map((job) => {
    const flagged = (flag: string) => job.scope.filter((_, index) => job.scope[index - 1] === flag);
    return {
      name: job.name,
      intent: job.name,
      write: flagged("-w"),
      share: flagged("-s"),
      read: flagged("-r"),
      after: [job.after ?? []].flat(),
      command: ["exec", "sh", join(folder, "agent.sh"), ...agentArguments(job)].map(quote).join(" "),
    };
  });
  const file = join(folder, "drafts", `${plan}.json`);
  writeFileSync(file, JSON.stringify({ tasks }));
  return ["plan", file, "--target", "main", "--lease", `${leaseSeconds}s`, "--jobs", "2"];
}

/** Starts jobs as one plan in the background, again if that command is cut off. Then a person follows each task. */
export async function detachPlan(site: Site, user: User, jobs: Job[]): Promise<void> {
  const args = [...writePlan(site.folder, jobs), "--detach"];
  let reply: Reply | undefined;
  for (let count = 0; !reply?.results; count++) {
    if (count === maxCommands) throw new Error(`ambit ${args.join(" ")} never started: ${reply?.message}`);
    if (count > 0) await sleep(1000);
    reply = await site.fleet.ambit(user.clone, args, jobs[0]?.plan);
  }
  const { results } = reply;
  const taskOf = (job: Job) => results.find(({ name }) => name === job.name)?.task?.id;
  await Promise.all(jobs.map((job) => new Person(site, user, job).runJob(taskOf(job))));
}

/** Runs jobs as one plan, again and again until all have landed. A person sees to each task that the plan gives up on. */
export async function runPlan(site: Site, user: User, jobs: Job[]): Promise<void> {
  const { folder, fleet, progress } = site;
  const { plan } = jobs[0] as Job;
  const args = writePlan(folder, jobs);
  let reply: Reply | undefined;
  for (let count = 0; reply?.outcome !== "landed" && count < maxCommands; count++) {
    if (count > 0) await sleep(1000);
    reply = await fleet.ambit(user.clone, args, plan);
    const unfinished = jobs.flatMap((job) => {
      const result = reply?.results?.find(({ name }) => name === job.name);
      return result?.task && result.outcome !== "landed" ? new Person(site, user, job).takeOver(result) : [];
    });
    await Promise.all(unfinished);
  }
  for (const job of jobs) {
    const result = reply?.results?.find(({ name }) => name === job.name);
    const end = result?.outcome === "landed" ? "landed" : "stuck";
    record(folder, "jobs", { job: job.name, manner: job.manner, task: result?.task?.id, end, after: job.after });
    progress.of(job.name).firstTask.set(result?.task?.id);
    progress.of(job.name).landedTask.set(end === "landed" ? result?.task?.id : undefined);
  }
}
