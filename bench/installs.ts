import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { manyFiles, ms, report, Scratch, timed } from "./measure.js";

const taskCount = 7;

/** A real `npm install` of a package with 5,000 files, from a file in the repository. It notes each of its runs. */
async function firstTasks(share: boolean): Promise<{ installs: number; time: number }> {
  const figures = { installs: 0, time: 0 };
  const manifest = { dependencies: { lib: "file:lib.tgz" } };
  await new Scratch([["package.json", JSON.stringify(manifest)]]).use(async (repo) => {
    const [packed, count] = [join(repo.folder, "cues", "package"), join(repo.folder, "cues", "installs")];
    for (const [path, text] of manyFiles(5000)) repo.write(packed, path, text);
    repo.write(packed, "package.json", '{"name":"lib","version":"1.0.0"}');
    execFileSync("tar", ["-czf", join(repo.root, "lib.tgz"), "-C", join(packed, ".."), "package"]);
    const command = `echo >> ${count} && npm install --offline --no-package-lock --no-audit --no-fund`;
    const check = "test -f node_modules/lib/pkg/0/0/file0.js";
    // The count is outside the worktree, and the same for all of them.
    const config = `setup = { command = "${command}"${share ? "" : ", share = false"} }\n[checks]\ntest = "${check}"\n`;
    repo.write(repo.root, "ambit.toml", config);
    repo.git("add", "-A");
    repo.git("commit", "-qm", "Add a dependency");
    const run = (_: unknown, index: number) =>
      repo.ambit(["run", "Add a file", "-w", `file${index}`, "--", "sh", "-c", `${check} && touch file${index}`]);
    figures.time = await timed(() => Promise.all(Array.from({ length: taskCount }, run)));
    figures.installs = readFileSync(count, "utf8").length;
    if (Number(repo.git("rev-list", "--count", "main")) !== taskCount + 2) throw new Error("Not every task landed.");
  });
  return figures;
}

export async function installs(): Promise<void> {
  const [shared, apart] = [await firstTasks(true), await firstTasks(false)];
  report("seven first tasks at once: installs", shared.installs, "", 1, `${apart.installs} with share = false`);
  report(
    "their time, over that with share = false",
    shared.time / apart.time,
    "x",
    undefined,
    ms(shared.time, apart.time),
  );
}
