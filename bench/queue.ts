import { readFileSync } from "node:fs";
import { join } from "node:path";
import { manyFiles, ms, report, Scratch, timed } from "./measure.js";

async function propose(repo: Scratch, count: number, bad?: number): Promise<string[]> {
  const ids: string[] = [];
  for (let i = 0; i < count; i++) {
    const path = i === bad ? "bad.txt" : `new/${i}.txt`;
    const { task } = await repo.ambit(["claim", `Add ${path}`, "-w", path]);
    repo.write(task.workspace, path, `${i}\n`);
    await repo.ambit(["propose", task.id]);
    ids.push(task.id);
  }
  return ids;
}

function withCheck(command: string): Scratch {
  return new Scratch([...manyFiles(200), ["ambit.toml", `[checks]\ntest = '${command}'\n`]]);
}

function landed(repo: Scratch): number {
  return Number(repo.git("rev-list", "--count", "main")) - 1;
}

export async function batches(): Promise<void> {
  const checkMs = 2000;
  const cases = [
    { name: "16 proposals in one `land`", apart: false, bad: undefined },
    { name: "16 proposals in 16 processes", apart: true, bad: undefined },
    { name: "16 proposals, the sixth bad", apart: false, bad: 5 },
  ];
  for (const { name, apart, bad } of cases) {
    await withCheck(`echo run >> "$HOME/cues/runs"; sleep ${checkMs / 1000}; test ! -e bad.txt`).use(async (repo) => {
      repo.write(repo.folder, "cues/runs", "");
      const ids = await propose(repo, 16, bad);
      const exits = bad === undefined ? [0] : [3];
      const time = await timed(() =>
        Promise.all((apart ? ids.map((id) => [id]) : [ids]).map((some) => repo.ambit(["land", ...some], exits))),
      );
      const runs = readFileSync(join(repo.folder, "cues", "runs"), "utf8").split("\n").length - 1;
      report(`${name}: check runs`, runs, "", bad === undefined ? 3 : 12);
      report(`${name}: good ones that did not land`, (bad === undefined ? 16 : 15) - landed(repo), "", 0);
      if (bad === undefined) report(`${name}: time, over the check's`, time / checkMs, "x", 5, ms(time, checkMs));
    });
  }
}

export async function manyTasks(): Promise<void> {
  const figures: { time: number; memory: number }[] = [];
  for (const count of [10, 100]) {
    await withCheck("true").use(async (repo) => {
      const ids = await propose(repo, count);
      let memory = 0;
      const time = await timed(async () => (memory = await repo.peakMb(["land", ...ids])));
      if (landed(repo) !== count) throw new Error(`Only ${landed(repo)} of ${count} landed.`);
      figures.push({ time, memory });
    });
  }
  const [few, many] = figures as [(typeof figures)[0], (typeof figures)[0]];
  report("landing 100 tasks, over 10: time", many.time / few.time, "x", 10, ms(many.time, few.time));
  report("landing 100 tasks, over 10: memory", many.memory / few.memory, "x", 10);
}
