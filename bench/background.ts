import { existsSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isWithin, listFolder, readText } from "../src/base/files.js";
import { cli, cpuMs, manyFiles, median, ms, report, Scratch, timed } from "./measure.js";

const waiterCount = 100;
const idleMs = 30_000;

/** Every process that works in the scratch folder, whoever started it. Linux only. */
function processesOf({ folder }: Scratch): number[] {
  return listFolder("/proc")
    .map(Number)
    .filter((pid) => {
      try {
        return isWithin(folder, readlinkSync(`/proc/${pid}/cwd`));
      } catch {
        return false; // It is no process, has ended, or belongs to another user.
      }
    });
}

/** The CPU time of these processes, and of their children that have ended. The kernel counts that in ticks of 10 ms. */
function cpuWithChildrenMs(pids: number[]): number {
  const ticks = pids.flatMap(
    (pid) => readText(`/proc/${pid}/stat`)?.split(") ").at(-1)?.split(" ").slice(13, 15) ?? [],
  );
  return ticks.reduce((sum, count) => sum + 10 * Number(count), cpuMs(pids));
}

function residentMb(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readText(`/proc/${pid}/status`) ?? "")?.[1]) / 1024;
}

async function until(what: string, isSo: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 60_000; !isSo(); await sleep(20))
    if (Date.now() > deadline) throw new Error(`A minute has passed, and ${what}.`);
}

function supervisorExit(repo: Scratch): Promise<void> {
  return until("the supervisor still runs", () => processesOf(repo).length === 0);
}

async function hold(repo: Scratch, path: string): Promise<string> {
  return (await repo.ambit(["claim", "Hold", "-w", path])).task.id;
}

function startArguments(path: string, ...command: string[]): string[] {
  return ["start", `Change ${path}`, "-w", path, "--", ...command];
}

/** With no supervisor, each `start` must also start one. */
async function coldStarts(repo: Scratch): Promise<void> {
  const times = { bare: [] as number[], start: [] as number[] };
  for (let round = 0; round < 11; round++) {
    times.bare.push(await timed(() => repo.node(["-e", "0"])));
    times.start.push(await timed(() => repo.node([cli, ...startArguments(`cold${round}.txt`, "true")])));
    await supervisorExit(repo);
  }
  const [start, bare] = [median(times.start), median(times.bare)];
  report("`start` with no supervisor, over `node -e 0`", start / bare, "x", 6, ms(start, bare));
}

/** Leaves the tasks waiting for `held.txt`. */
async function warmStarts(repo: Scratch): Promise<void> {
  const times = { bare: [] as number[], start: [] as number[] };
  for (let round = 0; round < waiterCount; round++) {
    times.bare.push(await timed(() => repo.node(["-e", "0"])));
    times.start.push(await timed(() => repo.node([cli, ...startArguments("held.txt", "true")])));
  }
  const [start, bare] = [median(times.start), median(times.bare)];
  report("`start` on a path that is held, over `node -e 0`", start / bare, "x", 6, ms(start, bare));
}

async function waitingTasks(repo: Scratch): Promise<string[]> {
  const { tasks }: { tasks: { id: string; phase: string }[] } = await repo.ambit(["status"]);
  return tasks.filter(({ phase }) => phase === "waiting").map(({ id }) => id);
}

async function idleCost(repo: Scratch): Promise<void> {
  const pids = processesOf(repo);
  const before = cpuWithChildrenMs(pids);
  await sleep(idleMs);
  const share = (100 * (cpuWithChildrenMs(pids) - before)) / idleMs;
  const memory = pids.reduce((sum, pid) => sum + residentMb(pid), 0);
  if ((await waitingTasks(repo)).length !== waiterCount || !(share > 0)) throw new Error("The tasks did not all wait.");
  report(`${waiterCount} waiting tasks`, pids.length, " process", 1);
  report("their CPU use", share, "% of a core", 2);
  report("their memory", memory, " MB", 150);
}

/** From the journal's time of the release to the agent's first write, while the other tasks go on waiting. */
async function wakeUps(repo: Scratch): Promise<void> {
  const delays: number[] = [];
  for (let round = 0; round < 7; round++) {
    const [path, cue] = [`freed${round}.txt`, join(repo.folder, "cues", `started${round}`)];
    const holder = await hold(repo, path);
    const { task } = await repo.ambit(startArguments(path, "touch", cue));
    await sleep(1000);
    if (existsSync(cue)) throw new Error("A task started while its path was held.");
    await repo.ambit(["release", holder]);
    await until("the waiter has not started", () => existsSync(cue));
    const { events }: { events: { type: string; at: string }[] } = await repo.ambit(["log", holder]);
    const released = events.find(({ type }) => type === "task.released");
    delays.push(statSync(cue).mtimeMs - new Date(released?.at ?? Number.NaN).getTime());
    await repo.ambit(["wait", task.id]);
  }
  report(
    "from a freed path to its waiter's agent",
    median(delays) / 1000,
    " s",
    0.5,
    `slowest: ${ms(Math.max(...delays))}`,
  );
}

export function background(): Promise<void> {
  return new Scratch([...manyFiles(500), ["ambit.toml", '[checks]\ntest = "true"\n']]).use(async (repo) => {
    repo.write(repo.folder, "cues/.keep", "");
    await coldStarts(repo);
    await hold(repo, "held.txt");
    await warmStarts(repo);
    await idleCost(repo);
    await wakeUps(repo);
    await repo.ambit(["release", ...(await waitingTasks(repo))]);
    await supervisorExit(repo);
  });
}
