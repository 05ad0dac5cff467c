import { UserError } from "../../base/errors.js";
import { shortId } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { type LoggedCommit, logCommits } from "../../git/history.js";
import { knownTip, openTarget } from "../../landing/targets/open.js";
import { quoted } from "../../model/describe/task.js";
import type { Provenance } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { matches } from "../../scope/match.js";
import { describeChecks } from "../proposals/report.js";
import { agentName } from "../tasks/agent.js";
import { readLog } from "../tasks/history/log.js";
import { presencesOf, summarizeWith } from "../tasks/history/presence.js";
import { pathFromRoot } from "../tasks/paths.js";
import { targetName } from "../tasks/target.js";

async function lastCommitFor(
  repo: Repo,
  tip: string,
  path: string,
  line: number | undefined,
): Promise<LoggedCommit | undefined> {
  if (line === undefined) return (await logCommits(repo.git, tip, [path], 1))[0];
  // Without --no-ignore-revs-file, a `blame.ignoreRevsFile` that is missing is fatal.
  const { stdout } = await repo.git.run(
    ["blame", "--porcelain", "--no-ignore-revs-file", `-L${line},${line}`, tip, "--", path],
    { exits: [0, 128] },
  );
  const commit = /^[0-9a-f]+/.exec(stdout)?.[0];
  return commit ? (await logCommits(repo.git, commit, [], 1))[0] : undefined;
}

/**
 * Returns the task behind a commit's change to a path. Of several tasks that were squashed into the commit, it is the
 * last one that had claimed the path.
 */
async function authorOf(
  { repo, settings }: Context<"repo" | "settings">,
  commit: string,
  path: string,
): Promise<{ id?: string; task?: Task }> {
  const ids = (await readLog(repo.git, ["-1", commit]))[0]?.tasks ?? [];
  const tasks = (await Promise.all(ids.map((id) => repo.store.get("tasks", id)))).flatMap((task) => task ?? []);
  tasks.sort((a, b) => a.ticket - b.ticket);
  const claimedPath = ({ scope }: Task) => scope.some((it) => it.mode !== "read" && matches(it, path, settings.rules));
  return { id: ids.at(-1), task: tasks.findLast(claimedPath) ?? tasks.at(-1) };
}

/** Finds the task that wrote a line of the target, or that last changed a path. */
export async function why(
  ctx: Context<"repo" | "settings" | "caller">,
  request: { path: string; line?: number },
): Promise<Provenance> {
  const { store } = ctx.repo;
  const path = pathFromRoot(ctx.caller.place, request.path) || ".";
  const target = await targetName(ctx);
  const where = request.line === undefined ? path : `${path}:${request.line}`;
  const tip = await (ctx.repo.team ? openTarget(ctx, target).tip() : knownTip(ctx, target));
  const found = await lastCommitFor(ctx.repo, tip.commit, path, request.line);
  if (!found)
    throw new UserError("bad-path", `${target} has no ${where}.`, [
      "Paths and lines are those of the branch, without your uncommitted edits.",
    ]);

  const { task: _, ...commit } = found;
  const { id, task } = await authorOf(ctx, found.commit, path);
  if (!task) {
    const origin = id ? `task ${id} of another clone` : "not through Ambit";
    return {
      outcome: "ok",
      ...commit,
      checks: [],
      message: `${where} comes from ${shortId(found.commit)} by ${found.author} (${origin}): ${quoted(found.subject)}`,
    };
  }
  const landing = task.landings.find(({ commit }) => commit === found.commit);
  const evidence = landing
    ? describeChecks(landing.checks)
    : "The commit was rewritten after it landed, so no check is known for it.";
  return {
    outcome: "ok",
    ...commit,
    task: await summarizeWith(store, task, (await presencesOf(ctx, [task], "list")).get(task.id)),
    agent: task.agent && agentName(task.agent),
    checks: landing?.checks ?? [],
    message: `${where} comes from ${task.id}: ${quoted(task.intent)}\nBy ${task.holder}, as ${shortId(found.commit)} on ${found.date.slice(0, 10)}. ${evidence}`,
  };
}
