import { rmSync } from "node:fs";
import { join } from "node:path";
import { launchOf } from "../../agents/command.js";
import { type AgentResult, runAgent } from "../../agents/run.js";
import { UserError } from "../../base/errors.js";
import { deniedBy } from "../../checks/permissions.js";
import { decidedIn } from "../../conflicts/verify/reconciliation.js";
import { type Layout, markUnmerged } from "../../conflicts/worktree/layout.js";
import { taskFile } from "../../context/repo.js";
import { gitIn, type Slot, updateSlot } from "../../context/slots.js";
import { type Commit, privateCommit, resolveCommit, setRefs, withScratchFolder } from "../../git/objects.js";
import type { AttemptStart } from "../../model/cards/resolution.js";
import { attemptBranch } from "../../model/cards/resolution.js";
import { repositorySubject } from "../../model/events.js";
import type { Agent } from "../../model/task.js";
import { filesToCopy } from "../../workspace/copy.js";
import { withSlot } from "../../workspace/pool.js";
import { whyUnsaveable } from "../../workspace/save.js";
import { prepareWorktree } from "../../workspace/setup.js";
import { takeSnapshot } from "../../workspace/snapshot.js";
import type { Lease } from "../cards/lease.js";
import { GitRestrictions } from "./git-restrictions.js";
import { instantFailureOf, outageOf } from "./outage.js";
import { requireOwnTurn } from "./take-turns.js";

/** The result of the agent's turn in one attempt. */
export interface Turn {
  result: AgentResult;
  /** The agent's service failed, which says nothing about the agent's work. */
  isOutage: boolean;
  /** Set if the turn failed at once and did nothing. Turns that fail in the same way have the same value. */
  instantFailure?: string;
  tree: string;
  decided: string[];
  breaches: string[];
}

async function layOutIn(lease: Lease, slot: Slot, layout: Layout, branch: string): Promise<void> {
  const { ctx, id } = lease;
  const failure = await prepareWorktree(ctx, slot, {
    at: (await resolveCommit(ctx.repo.git, layout.current)) as Commit,
    base: layout.current,
    copies: await filesToCopy(ctx),
    log: taskFile(ctx.repo, id, "setup.log"),
    deniedBy: (command) => deniedBy(command, ctx.settings.config.deny),
  });
  // The head may already be broken, and a merge can be resolved without installed dependencies.
  if (failure) ctx.output.note(`The set-up ${failure.reason} on the head, so the agent worked without it.`);
  await gitIn(slot).run(["checkout", "-q", "-B", branch]);
  await gitIn(slot).run(["read-tree", "-u", "--reset", layout.provisional]);
  await markUnmerged(slot, layout);
}

/**
 * Runs the agent once, in a fresh worktree at the head and on the attempt's own branch. All of its changes are saved.
 */
export function resolverTurn(
  lease: Lease,
  agent: Agent,
  layout: Layout,
  start: AttemptStart,
  round: number,
  prompt: string,
): Promise<Turn> {
  const { ctx, id } = lease;
  const branch = attemptBranch(id, start.number);
  const name = `r${round}a${start.number}`;
  const launch = launchOf(ctx, agent);

  const work = async (slot: Slot, folder: string): Promise<Turn> => {
    await layOutIn(lease, slot, layout, branch);
    const restrictions = new GitRestrictions(ctx, slot, folder);
    ctx.output.progress({ kind: "step", text: `Attempt ${start.number}: resolving` });
    const began = performance.now();
    const result = await runAgent(ctx, launchOf(ctx, agent, slot.path), {
      agent,
      task: id,
      log: taskFile(ctx.repo, id, `${name}.log`),
      workspace: slot.path,
      base: layout.current,
      prompt,
      restrictions: { environment: (env) => restrictions.environment(env), writable: folder },
      async beforeStart(process) {
        updateSlot(slot, { process });
        await lease.transact(async (tx, card) => {
          await requireOwnTurn(ctx, tx, card);
          await tx.append(id, "attempt.started", { ...start, process });
        });
      },
    });
    const durationMs = performance.now() - began;
    await ctx.repo.transact((tx) =>
      tx.append(repositorySubject, "usage.recorded", { purpose: "resolve", task: id, usage: result.usage }),
    );

    const breaches = await restrictions.breaches(branch, layout.current);
    const snapshot = await takeSnapshot(slot, layout.current).catch((error) =>
      error instanceof UserError ? undefined : Promise.reject(error),
    );
    if (!snapshot || whyUnsaveable(snapshot) || snapshot.nested.length > 0)
      breaches.push("left files that cannot be merged");
    const tree = snapshot?.tree ?? layout.provisional;
    const decided = await decidedIn(slot, layout, tree);
    const saved = await privateCommit(
      ctx.repo.git,
      tree,
      [snapshot?.head ?? layout.current],
      `Attempt ${start.number} of ${id}`,
    );
    await setRefs(ctx.repo.git, { [`refs/ambit/${id}/${name}`]: saved });
    // Flags in the index would survive the reset.
    if (snapshot?.flagged) rmSync(join(slot.gitDir, "index"));
    const didWork = tree !== layout.provisional || decided.length > 0;
    const facts = { result, isBuiltIn: launch.adapter !== undefined, didWork, durationMs };
    const outage = outageOf(facts);
    return {
      result: { ...result, failure: outage ?? result.failure },
      isOutage: outage !== undefined,
      instantFailure: instantFailureOf(facts),
      ...{ tree, decided, breaches },
    };
  };

  return withSlot(ctx, { kind: "resolve" }, layout.current, async (slot) => {
    try {
      return await withScratchFolder((folder) => work(slot, folder));
    } finally {
      await gitIn(slot).run(["update-ref", "--no-deref", "HEAD", layout.current]);
      await setRefs(ctx.repo.git, { [`refs/heads/${branch}`]: undefined });
    }
  });
}
