import { stringify } from "smol-toml";
import { manyFiles, ms, report, Scratch, timed } from "./measure.js";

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
