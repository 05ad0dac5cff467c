import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "shlex";
import { leaseSeconds } from "./chaos.js";
import type { Fleet } from "./fleet.js";
import type { Job } from "./jobs.js";
import { agentArguments, maxCommands } from "./people.js";
import { Person } from "./person.js";
import { type Reply, record } from "./records.js";
import type { User } from "./user.js";

/** Runs jobs as one plan, again and again until all have landed. A person sees to each task that the plan gives up on. */
export async function runPlan(folder: string, fleet: Fleet, user: User, jobs: Job[]): Promise<void> {
  const { plan } = jobs[0] as Job;
  // Against the order of the file, in which they would start anyway.
  const afterOf = (job: Job) => (job === jobs[0] ? jobs.at(-1)?.name : undefined);
  const tasks = jobs.map((job) => {
    const flagged = (flag: string) => job.scope.filter((_, index) => job.scope[index - 1] === flag);
    return {
      name: job.name,
      intent: job.name,
      write: flagged("-w"),
      share: flagged("-s"),
      read: flagged("-r"),
      after: [afterOf(job) ?? []].flat(),
      command: ["exec", "sh", join(folder, "agent.sh"), ...agentArguments(job)].map(quote).join(" "),
    };
  });
  const file = join(folder, "drafts", `${plan}.json`);
  writeFileSync(file, JSON.stringify({ tasks }));

  const args = ["plan", file, "--target", "main", "--lease", `${leaseSeconds}s`, "--jobs", "2"];
  let reply: Reply | undefined;
  for (let count = 0; reply?.outcome !== "landed" && count < maxCommands; count++) {
    if (count > 0) await sleep(1000);
    reply = await fleet.ambit(user.clone, args, plan);
    const unfinished = jobs.flatMap((job) => {
      const result = reply?.results?.find(({ name }) => name === job.name);
      return result?.task && result.outcome !== "landed" ? new Person(folder, fleet, user, job).takeOver(result) : [];
    });
    await Promise.all(unfinished);
  }
  for (const job of jobs) {
    const result = reply?.results?.find(({ name }) => name === job.name);
    const end = result?.outcome === "landed" ? "landed" : "stuck";
    record(folder, "jobs", { job: job.name, manner: job.manner, task: result?.task?.id, end, after: afterOf(job) });
  }
}
