import { until } from "../../support/repo.js";

export const files = { "src/a.ts": "a\n", "src/b.ts": "b\n" };
export const working = 'echo work > src/a.ts; echo $$ > "$CUES/pid"; touch "$CUES/up"; await-cue go';
export const firstTask = async (repo) => (await repo.ambit("status")).tasks[0];
export const agentPid = (repo) => Number(repo.read("pid", repo.cues));

export async function waiter(repo, intent, ...flags) {
  const run = repo.start(["claim", intent, ...flags, "--wait"]);
  await until(() => run.stderr.includes("Waiting for"));
  return run;
}
