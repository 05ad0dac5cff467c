import { UserError } from "../base/errors.js";
import { redact } from "../base/redact.js";
import type { Judgement } from "../checks/judge.js";
import type { Context } from "../context/context.js";
import { committerOf } from "../git/committer.js";
import { GitError } from "../git/git.js";
import { isOn } from "../git/repository.js";
import type { Task } from "../model/task.js";
import type { HookResult } from "./message-hook.js";
import { commitMessage, sealMessage } from "./message-text.js";

/** The message of a task's commit on `tip`, as `[commit]` asks for it, or the hook's rejection of that. */
export async function finalMessage(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  task: Task,
  tip: string,
): Promise<HookResult> {
  const { signoff, hooks } = ctx.settings.config.commit;
  const user = signoff ? await committerOf(ctx.repo.git, ctx.repo.location.settings) : undefined;
  const signer = user && `${user.name} <${user.email}>`;
  const text = commitMessage(task, signer);
  if (!hooks) return { text };
  const result = await (await import("./message-hook.js")).passThroughHook(ctx, task.target, tip, text);
  return "text" in result ? { text: sealMessage(redact(result.text), task.id, signer) } : result;
}

/** For a verdict outside the queue: a judgement that also fails if the hook rejects the task's message. */
export async function withHookVerdict<Judged extends Pick<Judgement, "kind" | "checks">>(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  task: Task,
  tip: string,
  judged: Judged,
): Promise<Judged> {
  if (!ctx.settings.config.commit.hooks) return judged;
  const result = await finalMessage(ctx, task, tip);
  return "text" in result ? judged : { ...judged, kind: "fail", checks: [...judged.checks, result.rejection] };
}

/** Creates a commit for a branch as the user, signed if their git config asks for it. */
export async function userCommit(
  { repo, settings }: Context<"repo" | "settings">,
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  // commit-tree does not read this setting itself.
  const sign = isOn(repo.location.settings, "commit.gpgsign");
  try {
    const args = ["commit-tree", ...(sign ? ["-S"] : []), ...parents.flatMap((parent) => ["-p", parent]), tree];
    return await repo.git.line(args, { input: message, timeoutMs: settings.config.gitTimeoutMs });
  } catch (error) {
    if (!sign || !(error instanceof GitError)) throw error;
    throw new UserError(
      "signing-failed",
      `Your git config asks for signed commits, and signing failed: ${error.reason}`,
      ["Make `git commit -S` work with no prompt, for instance by unlocking the key in its agent."],
      { cause: error },
    );
  }
}
