// `doctor --deep` takes a task's steps in a new worktree, with no agent. It records no task, and moves no branch.

import { formatDuration } from "../../../base/duration.js";
import { redact } from "../../../base/redact.js";
import { pause } from "../../../base/timing.js";
import { listSome } from "../../../base/words.js";
import { setupCheck } from "../../../checks/check.js";
import { excerpt } from "../../../checks/excerpt.js";
import { deniedBy } from "../../../checks/permissions.js";
import { checkLog } from "../../../checks/run.js";
import { configFile } from "../../../config/config.js";
import { outsideDependencyHints } from "../../../conflicts/worktree/workspace.js";
import type { Context } from "../../../context/context.js";
import { remoteOf } from "../../../context/settings.js";
import { gitIn, type Slot, updateSlot } from "../../../context/slots.js";
import { type Commit, changesBetween } from "../../../git/objects.js";
import { Remote } from "../../../git/remote.js";
import { statusOf } from "../../../git/status.js";
import { userCommit } from "../../../landing/commit.js";
import { onTarget } from "../../../landing/target-settings.js";
import type { Finding } from "../../../model/outcome.js";
import { filesToCopy } from "../../../workspace/copy.js";
import { nameFailingFilters } from "../../../workspace/own/record.js";
import { prepareWorktree } from "../../../workspace/setup.js";
import { takeSnapshot } from "../../../workspace/snapshot.js";
import { addSlot, removeSlot } from "../../../workspace/worktree.js";
import { targetName } from "../../tasks/target.js";
import { requireForge, tipFor } from "../../tasks/tip.js";
import { problem, runProbe, warning } from "./probe.js";
import { rehearseChecks, rehearseFormat } from "./rehearse-checks.js";

/** How long a workspace is left alone, to see whether something goes on writing to it. */
const quietMs = 1000;

async function setUp(ctx: Context, slot: Slot, tip: Commit): Promise<Finding[]> {
  const name = "run set-up";
  const began = Date.now();
  const findings: Finding[] = [];
  const failure = await prepareWorktree(ctx, slot, {
    at: tip,
    base: tip.commit,
    copies: await filesToCopy(ctx),
    log: checkLog(ctx.repo, setupCheck),
    deniedBy: (command) => deniedBy(command, ctx.settings.config.deny),
    async afterSetup() {
      const done = `Done in ${formatDuration(Date.now() - began)}.`;
      const entries = await statusOf(gitIn(slot), ["--untracked-files=no", "--ignore-submodules=all"]);
      const changed = listSome(entries.map(({ path }) => path));
      findings.push(
        entries.length === 0
          ? { name, status: "ok", detail: done }
          : warning(
              name,
              `${done} It changes ${changed}, which Ambit puts back. An agent that runs it again is held for that.\nCommit what the set-up writes, or use a command that leaves tracked files alone.`,
            ),
      );
    },
  });
  if (!failure) return findings;
  const lines = [
    `\`${redact(failure.command)}\` ${failure.reason}, so no task can start.`,
    excerpt(failure.output),
    ...(await outsideDependencyHints(ctx.repo, tip.commit)),
    `Fix it, or set \`setup\` in ${configFile} (setup = "" for none). A workspace has only the committed files, and those listed in \`copy\`.`,
  ];
  return [problem(name, lines.filter(Boolean).join("\n"))];
}

async function leaveUntouched(ctx: Context, slot: Slot, tip: Commit): Promise<Finding[]> {
  const name = "workspace";
  const [first] = await Promise.all([takeSnapshot(slot, tip.commit), nameFailingFilters(ctx, slot, tip.tree)]);
  await pause(quietMs, ctx.signal);
  const later = await changesBetween(ctx.repo.git, first.tree, (await takeSnapshot(slot, tip.commit)).tree);
  const [changing, altered] = [later, first.changes].map((changes) => listSome(changes.map(({ path }) => path)));
  if (later.length > 0) {
    const remedy = "Look for a git filter whose output varies, or a process that the set-up leaves running.";
    return [problem(name, `${changing} changed in an untouched workspace, so every task would be held.\n${remedy}`)];
  }
  if (first.changes.length === 0) return [{ name, status: "ok", detail: "An untouched workspace has no change." }];
  const remedy = "To store them as git now writes them: git add --renormalize . && git commit";
  return [
    warning(name, `Git sees a change to ${altered} in a new checkout. Ambit leaves that out of tasks.\n${remedy}`),
  ];
}

async function inNewWorktree(ctx: Context, tip: Commit): Promise<Finding[]> {
  ctx.output.progress({ kind: "step", text: "Preparing a workspace" });
  // No task or check ever takes a draft's worktree. If this process is killed, `gc` removes it.
  const { slot, unlock } = await addSlot(ctx.repo, { kind: "draft" }, tip.commit);
  try {
    updateSlot(slot, { inUse: true });
    const findings = await setUp(ctx, slot, tip);
    if (findings.some(({ status }) => status === "problem")) return findings;
    return [
      ...findings,
      ...(await runProbe("workspace", () => leaveUntouched(ctx, slot, tip))),
      ...(await runProbe("run checks", () => rehearseChecks(ctx, slot, tip))),
      ...(await runProbe("run format", () => rehearseFormat(ctx, slot, tip))),
    ];
  } finally {
    await removeSlot(ctx.repo, slot).finally(unlock);
  }
}

/** Makes a commit as a landing does, and asks the remote whether it takes a push. Neither changes a ref. */
async function rehearseLanding(ctx: Context, target: string, tip: Commit): Promise<string> {
  const { repo, settings } = ctx;
  const commit = await userCommit(ctx, tip.tree, [tip.commit], "A rehearsal by ambit doctor\n");
  const name = settings.config.land === "pr" ? undefined : remoteOf(ctx, target);
  if (!name) return "Ambit can make commits in your name.";
  const remote = new Remote(repo.git, name, settings.config.gitTimeoutMs);
  const refspec = `${commit}:refs/heads/${target}`;
  await remote.withErrorContext(`push to ${target}`, () => remote.push(["--dry-run"], [refspec]));
  return `Ambit can make commits in your name, and connect to ${name} for a push. The remote's own rules were not tried.`;
}

export async function rehearse(given: Context): Promise<Finding[]> {
  const destination = { target: await targetName(given), land: given.settings.config.land };
  await requireForge(given, destination);
  const tip = await tipFor(given, destination);
  const notes = new Set<string>();
  const output = { ...given.output, note: (text: string) => void notes.add(text) };
  const ctx = { ...(await onTarget(given, destination.target, tip.commit)), output };
  return [
    ...(await runProbe("workspace", () => inNewWorktree(ctx, tip))),
    ...[...notes].map((note) => warning("workspace", note)),
    ...(await runProbe("landing", () => rehearseLanding(ctx, destination.target, tip))),
  ];
}
