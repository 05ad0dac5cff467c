import { UserError } from "../base/errors.js";
import { shorten } from "../base/words.js";
import type { Context } from "../context/context.js";
import { GitError } from "../git/git.js";
import { taskTrailer } from "../git/history.js";
import { isOn } from "../git/repository.js";
import type { Task } from "../model/task.js";

export function commitMessage({ id, intent, handOvers }: Pick<Task, "id" | "intent" | "handOvers">): string {
  const [firstLine = "", ...rest] = intent
    .trim()
    .replace(/^#+\s+/, "")
    .split(/\r?\n/);
  const sentence = firstLine.length > 72 ? (/^(.{20,72}?)[.!?]\s/.exec(firstLine)?.[1] ?? firstLine) : firstLine;
  const subject = shorten(sentence, 72);
  const body = (subject === firstLine.trim() ? rest : [firstLine, ...rest]).join("\n").trim();
  const handedOver = handOvers.filter(({ given }) => given).map((handOver) => `Also: ${handOver.intent}`);
  return `${[subject, body, ...handedOver, `${taskTrailer}: ${id}`].filter(Boolean).join("\n\n")}\n`;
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
