import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cli, manyFiles, median, ms, report, Scratch, timed } from "./measure.js";

const oneLine = ["run", "Add a line", "-w", "pkg/0/0/file0.js", "--", "sh", "-c", "echo '// more' >> pkg/0/0/file0.js"];

async function gitProcesses(repo: Scratch): Promise<number> {
  const [bin, calls] = [join(repo.folder, "cues", "bin"), join(repo.folder, "cues", "calls")];
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  repo.write(bin, "git", `#!/bin/sh\necho >> '${calls}'\nexec '${real}' "$@"\n`);
  chmodSync(join(bin, "git"), 0o755);
  await repo.node([cli, ...oneLine], [0], { env: { PATH: [bin, repo.env.PATH].join(delimiter) } });
  return readFileSync(calls, "utf8").length;
}

/** Times `work` after all earlier writes have reached the disk, so that it does not pay for them. */
function onQuietDisk(work: () => unknown): Promise<number> {
  execFileSync("sync");
  return timed(work);
}

async function measure(files: number, rounds: number, withCold: boolean) {
  const figures = { run: 0, cold: 0, memory: 0, processes: 0 };
  await new Scratch([...manyFiles(files), ["ambit.toml", '[checks]\ntest = "true"\n']]).use(async (repo) => {
    // Git rereads every file that is as new as the index. Wait, since a real checkout is older than that.
    await sleep(1100);
    repo.git("status", "--short");
    // Three runs fill the compile cache. Git also rereads the files of a new worktree once they are a second old.
    for (let i = 0; i < 3; i++) await sleep(1100).then(() => repo.ambit(oneLine));
    const [runs, colds] = [[] as number[], [] as number[]];
    for (let round = 0; round < rounds; round++) {
      runs.push(await onQuietDisk(() => repo.ambit(oneLine)));
      // Each is kept until the end. On ext4, files are created more slowly just after many were deleted.
      const cold = join(repo.folder, "cold", "trees", String(round));
      if (withCold) colds.push(await onQuietDisk(() => repo.git("worktree", "add", "-q", "--detach", cold, "main")));
    }
    Object.assign(figures, {
      run: median(runs),
      cold: median(colds),
      memory: await repo.peakMb(oneLine),
      processes: await gitProcesses(repo),
    });
    if (Number(repo.git("rev-list", "--count", "main")) !== rounds + 6) throw new Error("Not every run landed.");
  });
  return figures;
}

export async function largeRepository(): Promise<void> {
  const small = await measure(20_000, 7, true);
  report(
    "a whole run in 20,000 files, over a cold `git worktree add`",
    small.run / small.cold,
    "x",
    1,
    ms(small.run, small.cold),
  );
  report("git processes in that run", small.processes, "");
  const large = await measure(200_000, 3, false);
  report("a run in 200,000 files, over one in 20,000: time", large.run / small.run, "x", 10, ms(large.run, small.run));
  report("a run in 200,000 files, over one in 20,000: memory", large.memory / small.memory, "x", 10);
  report("a run in 200,000 files: memory", large.memory, " MB", 200);
}
