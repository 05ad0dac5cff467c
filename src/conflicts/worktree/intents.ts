import { redact } from "../../base/redact.js";
import { shortId } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import { logCommits } from "../../git/history.js";
import { changesBetween, resolveCommit } from "../../git/objects.js";
import { quoted } from "../../model/describe/task.js";
import type { Task } from "../../model/task.js";
import { everBuiltOn } from "../../store/stacks.js";
import { allPresent } from "../../workspace/own/lines.js";

/** Why one side changed these paths: the task's intent if a task made the commit, or else the commit's subject. */
export async function intentsOf(repo: Repo, base: string, accepted: string, paths: string[]): Promise<string[]> {
  const range = `${base}..${accepted}`;
  const touching = await logCommits(repo.git, range, paths.slice(0, 200), 10);
  const commits = touching.length > 0 ? touching : await logCommits(repo.git, range, [], 10);
  const open = commits.every(({ task }) => task) ? [] : await repo.store.openTasks();
  return Promise.all(
    commits.map(async ({ commit, subject, author, task: id }) => {
      const parent = open.find(({ lent }) => lent?.commit === commit);
      if (parent) return `${parent.intent} (task ${parent.id}, which has not landed)`;
      const task = id ? await repo.store.get("tasks", id) : undefined;
      return task ? `${task.intent} (task ${task.id})` : `${redact(subject)} (commit ${shortId(commit)} by ${author})`;
    }),
  );
}

/** The incoming side also takes out the released work that `base` still has. No commit says so. */
export async function removalsFrom({ git, store }: Repo, task: Task, base: string): Promise<string[]> {
  const removals: string[] = [];
  for (const { id, intent, phase, lent } of await everBuiltOn(store, task)) {
    if (phase !== "released" || !lent || !(await resolveCommit(git, lent.commit))) continue;
    if (!(await allPresent(git, base, await changesBetween(git, lent.base, lent.commit), ["none"])))
      removals.push(
        `Take out the work of ${id}, ${quoted(intent)}, which was released. The current side still has it, and none of it may stay.`,
      );
  }
  return removals;
}
