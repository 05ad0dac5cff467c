// Runs the repository's commit-msg hook. Like the rest of the gate it is the target's, so it never runs in a workspace.

import { cpSync, statSync, writeFileSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { join as shellJoin } from "shlex";
import { attempt } from "../base/attempt.js";
import { formatDuration } from "../base/duration.js";
import { inheritedEnvironment } from "../base/environment.js";
import { UserError } from "../base/errors.js";
import { readText, statOf } from "../base/files.js";
import { redact } from "../base/redact.js";
import { describeExit, type RunOptions, runLogged } from "../base/spawn.js";
import { excerpt } from "../checks/excerpt.js";
import { deniedBy } from "../checks/permissions.js";
import { checkLog } from "../checks/run.js";
import { userCheckoutOf } from "../context/config-source.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import { updateSlot } from "../context/slots.js";
import { Git, splitNul } from "../git/git.js";
import { type Commit, lookUp, resolveCommit, withScratchFolder } from "../git/objects.js";
import type { CheckResult } from "../model/outcome.js";
import { hookCheck } from "../model/task-parts/commit-message.js";
import { filesToCopy } from "../workspace/copy.js";
import { withEnvironment } from "../workspace/environment.js";
import { withSlot } from "../workspace/pool.js";
import { prepareWorktree } from "../workspace/setup.js";
import { cleanMessage } from "./message-text.js";

type HookContext = Context<"repo" | "settings" | "output" | "signal">;

/** The message as the hook left it, or the hook's rejection. */
export type HookResult = { text: string } | { rejection: CheckResult };

const huskyHook = ".husky/commit-msg";
const huskyScripts = ".husky/_";

/** Where git looks for the hook. A relative path starts at the root of a worktree. */
async function hookPath({ git, location }: Repo): Promise<string> {
  // Without `hooks`, git would give the value with which Ambit turns hooks off.
  const folder = await git.line(["config", "--type=path", "core.hooksPath"], { hooks: true, exits: [0, 1] });
  return join(folder || join(location.commonDir, "hooks"), "commit-msg");
}

function isExecutable(file: string): boolean {
  const stats = attempt(() => statSync(file));
  return Boolean(stats?.isFile() && stats.mode & 0o111);
}

/** The names of the commit-msg hooks that git's config defines. A git before 2.54 has none, whatever its config says. */
async function configuredHooks({ git }: Repo): Promise<string[]> {
  const args = ["-c", "core.hooksPath=/dev/null", "hook", "list", "-z", "commit-msg"];
  const { code, stdout } = await git.run(args, { hooks: true, exits: [0, 1, 129] });
  return code === 0 ? splitNul(stdout).filter((name) => !/^(event-)?disabled\t/.test(name)) : [];
}

/** Adds the config's hooks, which git runs first, to a script. */
async function withConfigured(repo: Repo, script: string[] | undefined): Promise<string[] | undefined> {
  const names = await configuredHooks(repo);
  if (names.length === 0) return script;
  const then = script ? ` && exec ${shellJoin(script)} "$1"` : "";
  const label = [...names.map((name) => `hook.${name}.command`), ...(script?.slice(-1) ?? [])].join(", ");
  return ["sh", "-c", `git -c core.hooksPath=/dev/null hook run commit-msg -- "$1"${then}`, label];
}

/** The command that runs the hooks of the worktree at `root`. Its last word names them. */
export async function findHook(repo: Repo, root: string): Promise<string[] | undefined> {
  return withConfigured(repo, await findScript(repo, root));
}

async function findScript(repo: Repo, root: string): Promise<string[] | undefined> {
  const [file, husky] = [resolve(root, await hookPath(repo)), join(root, huskyHook)];
  // husky 9 installs a stub for every hook, and none before `npm install` has run.
  const isStub = file === join(root, huskyScripts, "commit-msg");
  if (isExecutable(file) && (!isStub || statOf(husky))) return [file];
  const isDefault = file === join(repo.location.commonDir, "hooks", "commit-msg");
  return statOf(husky) && (isStub || isDefault) ? ["sh", "-e", husky] : undefined;
}

/** A hook that git does not track belongs to no branch, so it counts for every target. */
async function untrackedHook(repo: Repo, path: string): Promise<string[] | undefined> {
  if (isAbsolute(path) || path.startsWith(huskyScripts) || !isExecutable(join(repo.checkout, path))) return undefined;
  const tracked = await new Git(repo.checkout).line(["--literal-pathspecs", "ls-files", "--", path], {
    exits: [0, 128],
  });
  return tracked ? undefined : [join(repo.checkout, path)];
}

function runHook(
  { repo, settings, output, signal }: HookContext,
  argv: string[],
  message: string,
  place: Pick<RunOptions, "cwd" | "env" | "beforeStart">,
): Promise<HookResult> {
  const timeoutMs = settings.config.gitTimeoutMs;
  const command = argv.at(-1) as string;
  return withScratchFolder(async (folder) => {
    const [file, log, began] = [join(folder, "COMMIT_EDITMSG"), checkLog(repo, "commit-msg"), Date.now()];
    writeFileSync(file, message);
    output.progress({ kind: "step", text: "Running the commit-msg hook" });
    const env = { ...place.env, GIT_EDITOR: ":" };
    const run = await runLogged([...argv, file], { ...place, env, log, timeoutMs, signal });
    signal.throwIfAborted();
    // No other message would help, so this does not go back to an agent.
    if (!run.timedOut && (run.code === 126 || run.code === 127))
      throw new UserError("hook-failed", `The hook ${command} could not run.\n${excerpt(run.output)}`.trim(), [
        "Install what it needs, or set hooks = false under [commit] in ambit.toml.",
      ]);
    const text = cleanMessage(readText(file) ?? "");
    if (run.code === 0 && !run.timedOut && text) return { text };
    const end = run.timedOut
      ? `timed out after ${formatDuration(timeoutMs)}`
      : run.code === 0
        ? "left the message empty"
        : describeExit(run);
    const rejection: CheckResult = {
      name: hookCheck,
      command,
      status: run.timedOut ? "timed-out" : "failed",
      output: `${excerpt(run.output)}\nIt ${end}. The message was:\n${redact(message)
        .trimEnd()
        .replace(/^(?=.)/gm, "    ")}`.trim(),
      durationMs: Date.now() - began,
      log: run.output ? log : undefined,
    };
    return { rejection };
  });
}

/** The hook may need the target's files and dependencies, as commitlint does. */
async function runAtTip(ctx: HookContext, tip: string, message: string): Promise<HookResult | undefined> {
  const { repo, settings } = ctx;
  const path = await hookPath(repo);
  const untracked = await untrackedHook(repo, path);
  const tracked = await lookUp(repo.git, [
    `${tip}:${huskyHook}`,
    ...(/^(\/|\.\.)/.test(path) ? [] : [`${tip}:${path}`]),
  ]);
  const hasScript = untracked || tracked.some(Boolean) || (isAbsolute(path) && isExecutable(path));
  if (!hasScript && (await configuredHooks(repo)).length === 0) return undefined;
  const at = (await resolveCommit(repo.git, tip)) as Commit;
  return withSlot(ctx, { kind: "check" }, tip, async (slot) => {
    const failure = await prepareWorktree(ctx, slot, {
      at,
      base: tip,
      copies: await filesToCopy(ctx),
      log: checkLog(repo, "setup"),
      deniedBy: (command) => deniedBy(command, settings.config.deny),
    });
    // The task may be the one that mends the set-up, and the hook may not need it.
    if (failure) ctx.output.note(`The set-up ${failure.reason} on the target, so the commit-msg hook ran without it.`);
    // The hooks of husky 8 load a script from this ignored folder.
    if (statOf(join(repo.checkout, huskyScripts)) && !statOf(join(slot.path, huskyScripts)))
      cpSync(join(repo.checkout, huskyScripts), join(slot.path, huskyScripts), { recursive: true });
    const argv = await withConfigured(repo, (await findScript(repo, slot.path)) ?? untracked);
    const beforeStart: RunOptions["beforeStart"] = async (process) => updateSlot(slot, { process });
    return (
      argv &&
      withEnvironment(repo, slot.path, tip, (env) => runHook(ctx, argv, message, { cwd: slot.path, env, beforeStart }))
    );
  });
}

/**
 * Runs the hook where `git commit` would: in the checkout that has the target, if that is at `tip`. Otherwise it runs in
 * a worktree of Ambit's at `tip`.
 */
export async function passThroughHook(
  ctx: HookContext,
  target: string,
  tip: string,
  message: string,
): Promise<HookResult> {
  const cwd = (await userCheckoutOf(ctx.repo, target))?.path;
  const isAtTip = cwd && (await lookUp(ctx.repo.git, [`refs/heads/${target}`]))[0]?.id === tip;
  const argv = isAtTip && (await findHook(ctx.repo, cwd));
  const env = inheritedEnvironment();
  const result = isAtTip
    ? argv &&
      (await runHook(ctx, argv, message, {
        cwd,
        env: { ...env, PATH: [join(cwd, "node_modules", ".bin"), env.PATH].join(delimiter) },
      }))
    : await runAtTip(ctx, tip, message);
  if (!result) ctx.output.note(`ambit.toml asks for the commit-msg hook, but ${target} has none that git would run.`);
  return result || { text: message };
}
