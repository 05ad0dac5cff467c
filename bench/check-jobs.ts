// How long tasks wait for the queue, in check-times. The check sleeps, so it takes no core from Ambit.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pMap from "p-map";
import { manyFiles, report, reportAtLeast, Scratch } from "./measure.js";

interface Case {
  jobs: number;
  checkMs: number;
  /** Whether the failure names the file that causes it. */
  names?: boolean;
}

function project({ jobs, checkMs, names }: Case): Scratch {
  const say = names ? "Error in $(grep -rlx bad new)" : "1 test failed";
  const check = `echo >> "$HOME/runs"; sleep ${checkMs / 1000}; if grep -rqsx bad new; then echo "${say}"; exit 1; fi`;
  return new Scratch([...manyFiles(200), ["ambit.toml", `check_jobs = ${jobs}\n[checks]\ntest = '${check}'\n`]]);
}

function propose(repo: Scratch, areBad: boolean[]): Promise<string[]> {
  const one = async (isBad: boolean, index: number): Promise<string> => {
    const path = `new/${index}.txt`;
    const { task } = await repo.ambit(["claim", `Add ${path}`, "-w", path]);
    repo.write(task.workspace, path, isBad ? "bad\n" : `${index}\n`);
    await repo.ambit(["propose", task.id]);
    return task.id;
  };
  return pMap(areBad, one, { concurrency: 2 });
}

/** When each task was queued and got its verdict, by the journal. Throws unless exactly the bad ones were refused. */
async function timesOf(repo: Scratch, ids: string[], areBad: boolean[]) {
  const one = async (id: string, index: number) => {
    const events: { type: string; at: string }[] = (await repo.ambit(["log", id])).events;
    const at = (type: string) => new Date(events.find((event) => event.type === type)?.at ?? Number.NaN).getTime();
    const times = { ready: at("task.queued"), judged: at(areBad[index] ? "task.returned" : "task.landed") };
    if (Number.isNaN(times.judged)) throw new Error(`${id} got the wrong verdict.`);
    return times;
  };
  return pMap(ids, one, { concurrency: 2 });
}

/** The same numbers in every run. */
function randomFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Lands each task with a command of its own, at random moments that are `gapMs` apart on average. */
async function arrive(repo: Scratch, ids: string[], gapMs: number, random: () => number): Promise<void> {
  const moments = ids.map(() => random() * gapMs * ids.length).sort((a, b) => a - b);
  await Promise.all(ids.map((id, index) => sleep(moments[index]).then(() => repo.ambit(["land", id], [0, 22]))));
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The worst of three places for the bad task. */
async function oneBadOf16(setting: Case) {
  const worst = { runs: 0, told: 0, all: 0 };
  for (const place of [0, 5, 14]) {
    await project(setting).use(async (repo) => {
      const areBad = Array.from({ length: 16 }, (_, index) => index === place);
      const ids = await propose(repo, areBad);
      await repo.ambit(["land", ...ids], [3]);
      const times = await timesOf(repo, ids, areBad);
      const waits = times.map(({ ready, judged }) => (judged - ready) / setting.checkMs);
      worst.runs = Math.max(worst.runs, readFileSync(join(repo.folder, "runs"), "utf8").length);
      worst.told = Math.max(worst.told, waits[place] as number);
      worst.all = Math.max(worst.all, ...waits);
    });
  }
  return worst;
}

export async function culprits(): Promise<void> {
  const several = await oneBadOf16({ jobs: 4, checkMs: 5000 });
  report("one bad of 16, 4 jobs: until all have a verdict", several.all, " check-times", 5, `${several.runs} runs`);
  report("one bad of 16, 4 jobs: until the culprit is told", several.told, " check-times", 4);
  const named = await oneBadOf16({ jobs: 1, checkMs: 5000, names: true });
  report("one bad of 16, 1 job, its file is named: runs", named.runs, "", 5);
}

export async function arrivals(): Promise<void> {
  const setting = { jobs: 4, checkMs: 5000 };
  await project(setting).use(async (repo) => {
    const areBad = Array<boolean>(40).fill(false);
    const ids = await propose(repo, areBad);
    await arrive(repo, ids, setting.checkMs / 2, randomFrom(20_261_231));
    const waits = (await timesOf(repo, ids, areBad)).map(({ ready, judged }) => (judged - ready) / setting.checkMs);
    const longest = `longest ${Math.max(...waits).toFixed(2)}`;
    report("two arrivals a check-time, 4 jobs: from ready to landed", mean(waits), " check-times", 1.3, longest);
  });
}

/** A check of 3 minutes takes 15 s here, and a task of 10 minutes 50 s. More tasks arrive than the goal asks for. */
export async function keepingUp(): Promise<void> {
  const [setting, taskMs, offered] = [{ jobs: 8, checkMs: 15_000 }, 50_000, 36];
  await project(setting).use(async (repo) => {
    const random = randomFrom(20_261_231);
    const draws = Array.from({ length: 192 }, random);
    const lowest = draws.toSorted((a, b) => a - b)[draws.length / 16] as number;
    const areBad = draws.map((draw) => draw < lowest);
    const ids = await propose(repo, areBad);
    await arrive(repo, ids, taskMs / offered, random);
    const times = await timesOf(repo, ids, areBad);
    const verdicts = times.map(({ judged }) => judged);
    const agents = (ids.length * taskMs) / (Math.max(...verdicts) - Math.min(...verdicts));
    const waits = times.map(({ ready, judged }) => (judged - ready) / setting.checkMs);
    const [first, last] = [waits.slice(0, 96), waits.slice(96)].map((half) => mean(half).toFixed(1));
    const detail = `${offered} offered; a task waits ${first} check-times in the first half, and ${last} in the second`;
    reportAtLeast("agents that the queue keeps up with, 8 jobs", agents, "", 30, detail);
  });
}
