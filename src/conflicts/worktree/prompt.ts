import { redact } from "../../base/redact.js";
import { shortId } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import { logCommits } from "../../git/history.js";
import { describeIntents } from "../../model/intents.js";
import type { Task } from "../../model/task.js";
import type { PreparedConflict, PreparedReconciliation, Proposal } from "../../model/task-state.js";

/** Why one side changed these paths: the task's intent if a task made the commit, or else the commit's subject. */
export async function intentsOf(repo: Repo, base: string, accepted: string, paths: string[]): Promise<string[]> {
  const range = `${base}..${accepted}`;
  const touching = await logCommits(repo.git, range, paths.slice(0, 200), 10);
  const commits = touching.length > 0 ? touching : await logCommits(repo.git, range, [], 10);
  return Promise.all(
    commits.map(async ({ commit, subject, author, task: id }) => {
      const task = id ? await repo.store.get("tasks", id) : undefined;
      return task ? `${task.intent} (task ${task.id})` : `${redact(subject)} (commit ${shortId(commit)} by ${author})`;
    }),
  );
}

export function describeConflict({ path, kind, paths, markers, detail }: PreparedConflict): string {
  const others = paths.filter((other) => other !== path);
  return `- ${path}: ${kind}${others.length > 0 ? `, with ${others.join(", ")}` : ""}${markers ? "" : " (no markers)"}${detail ? `. ${detail}` : ""}`;
}

export async function explainReconciliation(
  repo: Repo,
  task: Task,
  proposal: Proposal,
  accepted: string,
  conflicts: PreparedConflict[],
): Promise<Pick<PreparedReconciliation, "intents" | "prompt">> {
  const paths = conflicts.flatMap((conflict) => conflict.paths);
  const intents = { current: [task.intent], incoming: await intentsOf(repo, proposal.base, accepted, paths) };
  const decisions = [
    "",
    "A conflict with no markers needs a decision, and the current content is only a placeholder.",
    "Put the right content in place, or delete it. To keep it as it is, run `git add PATH`.",
    `Each side's version is at: git show ${shortId(proposal.commit)}:PATH (current), git show ${shortId(accepted)}:PATH (incoming).`,
  ];
  const prompt = [
    `This task's work conflicts with what has reached ${task.target} since it began. Resolve it so that both intents hold.`,
    "",
    ...describeIntents(intents, task.target),
    "",
    "Conflicts:",
    ...conflicts.map(describeConflict),
    "",
    "Between the markers, the current side comes first, then the merge base, then the incoming side.",
    ...(conflicts.every(({ markers }) => markers) ? [] : decisions),
  ].join("\n");
  return { intents, prompt };
}
