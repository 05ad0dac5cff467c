import type { Context } from "../../context/context.js";
import type { Slot } from "../../context/slots.js";
import { taskTrailer } from "../../git/history.js";
import { combineMessages } from "../../landing/message-text.js";
import type { Task } from "../../model/task.js";
import { isMade, stepsOf } from "../../workspace/own/commits.js";
import { stored, takesAgentMessage, written } from "./message.js";

const maxCommits = 200;

/** The commits that the agent made and that its HEAD has, oldest first. Merges and copies of landed work are left out. */
async function ownCommits({ repo }: Context<"repo">, made: Set<string>, range: string) {
  const flags = ["-z", "--no-show-signature", "--no-merges", "--reverse", "--encoding=UTF-8", `-${maxCommits}`];
  const records = await repo.git.records(["log", ...flags, "--format=%H%n%B", range, "--"], { exits: [0, 128] });
  return records
    .map((record) => ({ id: record.slice(0, record.indexOf("\n")), text: record.slice(record.indexOf("\n") + 1) }))
    .filter(({ id }) => made.has(id));
}

/** Takes the messages of the commits that the agent has made since the last freeze. */
export async function takeCommittedMessage(
  ctx: Context<"repo" | "settings">,
  task: Task,
  slot: Slot,
  { base, head }: { base: string; head: string },
): Promise<void> {
  const { settings } = ctx;
  // With a hook, the commits are noted in any case. After a rejection, only newer ones are an answer to it.
  if (head === base || !(takesAgentMessage(settings, task) || settings.config.commit.hooks)) return;
  const steps = (await stepsOf(slot)).filter(isMade);
  const picked = steps.filter(({ action }) => action.startsWith("cherry-pick")).map(({ id }) => id);
  const made = new Set(steps.map(({ id }) => id));
  const commits = (await ownCommits(ctx, made, `${base}..${head}`)).filter(
    ({ id, text }) => !(picked.includes(id) && text.includes(`\n${taskTrailer}: `)),
  );
  if (commits.every(({ id }) => task.commitMessage?.commits?.includes(id))) return;

  await ctx.repo.transact(async (tx) => {
    const now = await tx.task(task.id);
    if (now.phase === "landing" || now.phase === "released") return;
    const { text: before, source, state, turn, commits: seen = [] } = now.commitMessage ?? {};
    const fresh = commits.filter(({ id }) => !seen.includes(id)).map(({ text }) => text);
    const wasRewritten = seen.some((id) => made.has(id) && !commits.some((commit) => commit.id === id));
    // The prompt says that commits come before the closing words of the same turn.
    const replaces = !before || state || (source === "words" && turn === now.turns);
    const parts = replaces ? fresh : wasRewritten ? commits.map(({ text }) => text) : [before, ...fresh];
    // The commit that ends a conflict says nothing about the task.
    const text = takesAgentMessage(settings, now) && !now.reconciliation ? stored(combineMessages(parts)) : "";
    const message = text ? written(now, text, "commits") : now.commitMessage;
    await tx.append(task.id, "commit-message.set", { ...message, commits: commits.map(({ id }) => id) });
  });
}
