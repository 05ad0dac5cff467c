import { stringify } from "smol-toml";
import { manyFiles, median, ms, report, Scratch, timed } from "./measure.js";

/** A module of 5,000 lines, in functions of ordinary size. */
function longFile(): string {
  const one = (i: number) => `/** Gives the total of order ${i}. */
export function total${i}(items: Item[], rate: number): number {
  let sum = 0;
  for (const item of items) {
    if (item.price > ${i}) sum += item.price * item.count;
    else sum += discount(item, "small");
  }
  return Math.round(sum * (1 + rate));
}

`;
  return Array.from({ length: 500 }, (_, i) => one(i)).join("");
}

export function symbolClaims(): Promise<void> {
  return new Scratch([...manyFiles(200), ["src/long.ts", longFile()]]).use(async (repo) => {
    const times = { file: [] as number[], symbol: [] as number[] };
    for (let round = 0; round < 15; round++) {
      for (const [kind, pattern] of [
        ["file", "src/long.ts"],
        ["symbol", "src/long.ts#total250"],
      ] as const) {
        let id = "";
        times[kind].push(await timed(async () => (id = (await repo.ambit(["claim", "Round", "-w", pattern])).task.id)));
        await repo.ambit(["release", id]);
      }
    }
    const [file, symbol] = [median(times.file), median(times.symbol)];
    report("`claim` on a symbol in 5,000 lines, over one on its file", symbol / file, "x", 2, ms(symbol, file));
  });
}

export function plans(): Promise<void> {
  return new Scratch([...manyFiles(200), ["ambit.toml", '[checks]\ntest = "true"\n']]).use(async (repo) => {
    const tasks = Array.from({ length: 40 }, (_, i) => ({
      intent: `Task ${i}`,
      write: [`new${i}.txt`],
      command: `sleep 2; echo ${i} > new${i}.txt`,
    }));
    repo.write(repo.folder, "cues/plan.toml", stringify({ tasks }));
    const time = await timed(() => repo.ambit(["plan", `${repo.folder}/cues/plan.toml`, "--jobs", "8"]));
    if (Number(repo.git("rev-list", "--count", "main")) !== 41) throw new Error("Not every task landed.");
    report("40 tasks of 2 s with --jobs 8, over the ideal", time / 10_000, "x", 1.5, ms(time, 10_000));
  });
}
