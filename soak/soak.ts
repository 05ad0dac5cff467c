import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { buildCopy, type Patch } from "./build.js";
import { Chaos } from "./chaos.js";
import { Fleet } from "./fleet.js";
import { filesOf, type Job } from "./jobs.js";
import { Person } from "./person.js";
import { detachPlan, runPlan } from "./planner.js";
import { Progress } from "./progress.js";
import type { Backend } from "./stores.js";
import { Supervisors } from "./supervisors.js";
import { User } from "./user.js";
import { type Clone, makeClones } from "./world.js";

export interface Settings {
  seed: number;
  jobs: Job[];
  processes: number;
  /** If false, nothing is killed or stopped, and the user acts only where a job calls for it. */
  chaos: boolean;
  /** How many folders of four files the tasks compete for. */
  areas: number;
  checkJobs?: number;
  patches?: Patch[];
  onProgress?(done: number): void;
}

function watchShortSteps(chaos: Chaos, folder: string, clones: Clone[], backend: Backend): void {
  for (const { path } of clones) {
    const gitDir = join(path, ".git");
    mkdirSync(join(gitDir, "worktrees"));
    chaos.disruptOnChange("move", join(gitDir, "refs", "heads"), /^main\.lock$/, /update-ref -m/, 0.06);
    chaos.disruptOnChange("worktree", join(gitDir, "worktrees"), /^(work|check)-/, /worktree.add/, 0.1);
  }
  if (backend.team)
    chaos.disruptOnChange("push", join(folder, "remote.git", "refs", "heads"), /^main\.lock$/, /\0push\0/, 0.06);
  chaos.disruptOnChange("check", join(folder, "records"), /^checks$/, /check\.sh/, 0.06);
  chaos.disruptOnChange("turn", join(folder, "records"), /^agents$/, /agent\.sh/, 0.03);
}

/** Runs the jobs, and leaves in `folder` all that the checker reads. */
export async function soak(folder: string, backend: Backend, settings: Settings): Promise<void> {
  const { seed, areas } = settings;
  const tasks = settings.jobs.length;
  const fleet = new Fleet(folder, await buildCopy(join(folder, "build"), settings.patches));
  // Few enough background agents that tasks often have to wait for a job.
  const limits = { agents: Math.ceil(settings.processes / 12), checks: settings.checkJobs ?? 1 };
  const clones = makeClones(folder, areas, settings.jobs, limits, backend.team);
  const supervisors = new Supervisors(folder, backend, clones);
  const site = { folder, fleet, supervisors, progress: new Progress() };
  const users = clones.map((clone) => new User(folder, fleet, clone, seed));
  await Promise.all(users.map((user) => user.begin()));
  const chaos = settings.chaos ? new Chaos(folder, fleet, supervisors, seed) : undefined;
  if (chaos) watchShortSteps(chaos, folder, clones, backend);

  const planned = (plan?: string) => settings.jobs.filter((job) => job.plan === plan);
  // A plan takes one lane, when its first job is due.
  const jobs = settings.jobs.filter((job) => !job.plan || planned(job.plan)[0] === job).values();
  const outageEvery = Math.min(100, Math.ceil(tasks / 3));
  let done = 0;
  let restarts = Promise.resolve();
  function countOneDone(): void {
    done++;
    settings.onProgress?.(done);
    if (!chaos || done % outageEvery !== 0 || done === tasks) return;
    if (!backend.restart || (done / outageEvery) % 3 === 2) chaos.killEverything();
    if (backend.restart) restarts = restarts.then(backend.restart).then(() => chaos.note("restart"));
  }
  async function lane(user: User): Promise<void> {
    for (let job = jobs.next(); !job.done; job = jobs.next()) {
      const { plan, isBackground } = job.value;
      if (plan) await (isBackground ? detachPlan : runPlan)(site, user, planned(plan));
      else await new Person(site, user, job.value).runJob();
      for (const _ of plan ? planned(plan) : [job]) countOneDone();
    }
  }

  const finished = new AbortController();
  const killAll = () => {
    fleet.killAll();
    supervisors.killAll();
  };
  process.on("exit", killAll);
  const lanes = Array.from({ length: settings.processes }, (_, index) => lane(users[index % users.length] as User));
  const edits = users.map((user, index) => {
    const own = filesOf(areas).filter((_, file) => file % users.length === index);
    return chaos && user.work(own, 6 * users.length, () => done, finished.signal);
  });
  await Promise.all([
    Promise.all(lanes).finally(() => finished.abort()),
    ...edits,
    supervisors.watch(finished.signal),
    chaos?.disruptSupervisors(25, () => done, finished.signal),
  ]);
  await Promise.all([chaos?.end(), restarts]);
  await supervisors.waitForExit();

  // `gc` removes the workspaces, so the checker finds only the work that was saved.
  for (const clone of clones)
    for (const command of ["status", "gc", "doctor"]) await fleet.ambit(clone, [command], "last");
  await Promise.all(users.map((user) => user.end()));
  const rows = await backend.journal(clones[0] as Clone);
  const events = rows.map(({ seq, at, actor, data, ...rest }) =>
    JSON.stringify({ seq: Number(seq), at: Number(at), ...rest, actor: JSON.parse(actor), data: JSON.parse(data) }),
  );
  appendFileSync(join(folder, "records", "journal"), `${events.join("\n")}\n`);
  killAll();
  process.off("exit", killAll);
}
