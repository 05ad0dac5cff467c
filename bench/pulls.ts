import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startGithub } from "../test/integration/forge/github.js";
import { cli, manyFiles, ms, report, Scratch, timed } from "./measure.js";

const open = 200;

/** Scans of a forge with many open pull requests, counted in requests and in git's own trace. */
export async function pulls(): Promise<void> {
  const forge = await startGithub({ largestPage: 100 });
  const hosted = forge.createRepo();
  const files: [string, string][] = [...manyFiles(200), ["ambit.toml", hosted.config]];
  await new Scratch(files)
    .use(async (repo) => {
      repo.git("remote", "add", "origin", hosted.origin);
      repo.git("push", "-q", "origin", "main");
      const commit = (branch: string, path: string, text: string) =>
        `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> 0 +0000\ndata 4\nEdit\nfrom refs/heads/main^0\nM 100644 inline ${path}\ndata ${text.length}\n${text}\n`;
      const load = (cwd: string, input: string) =>
        execFileSync("git", ["fast-import", "--quiet"], { cwd, env: repo.env, input });
      const paths = files.slice(0, open).map(([path]) => path);
      // The first comes from a fork, so that its card starts no worker, whose requests would be counted too.
      load(hosted.fork(), commit("b0", paths[0] as string, "theirs\n"));
      load(hosted.origin, paths.map((path, i) => commit(`b${i}`, path, "edited\n")).join(""));
      for (let i = 0; i < open; i++) hosted.openPull(`b${i}`, { fork: i === 0 });

      const trace = join(repo.folder, "trace");
      const scan = async () => {
        writeFileSync(trace, "");
        forge.requests.length = 0;
        const time = await timed(() =>
          repo.node([cli, "worker", "--poll", "--once"], [0], { env: { ...hosted.env, GIT_TRACE2: trace } }),
        );
        const ran = (name: string) => readFileSync(trace, "utf8").split(`cmd_name ${name} (${name})`).length - 1;
        const lists = forge.requests.filter((route) => route === "GET /repos/{owner}/{repo}/pulls").length;
        return { time, fetches: ran("fetch"), merges: ran("merge-tree"), lists, others: forge.requests.length - lists };
      };

      const first = await scan();
      if (first.merges !== open) throw new Error(`The first scan made ${first.merges} merges.`);
      report(`Fetches for ${open} pull requests`, first.fetches, "", 1, ms(first.time));
      report("Requests besides the list", first.others, "", 0, `${first.lists} for the list`);
      load(hosted.origin, commit("main", paths[0] as string, "ours\n"));
      report("Requests to file one card, with its comment and two labels", (await scan()).others, "");
      const again = await scan();
      report("Merges when nothing has changed", again.merges, "", 0, ms(again.time, first.time));
      report("Requests besides the list then", again.others, "", 0);
    })
    .finally(() => forge.stop());
}
