import { pause } from "../../base/timing.js";
import { branchTip, isAncestor, lookUp, mergeBase } from "../../git/objects.js";
import { userCommit } from "../../landing/commit.js";
import { Drainer } from "../../landing/drainer.js";
import { moveBranch, recoverOpenMove } from "../../landing/move.js";
import { LocalTarget } from "../../landing/targets/local-target.js";
import type { Advance } from "../../landing/targets/target.js";
import type { Resolved } from "../../model/cards/resolution.js";
import { closeResolved } from "../../store/cards.js";
import type { Lease } from "../cards/lease.js";
import type { Delivery, Source } from "../cards/source.js";

/** Moves the branch through its own queue, so that the move is journalled and recovered like a landing. */
async function advance(lease: Lease, branch: string, { head, commit, checks }: Resolved): Promise<Advance> {
  const { ctx } = lease;
  let result: Advance | undefined;
  for (; !result; await pause(result ? 0 : 100, ctx.signal)) {
    await Drainer.attempt(ctx, branch, async (drainer) => {
      await recoverOpenMove(ctx, drainer);
      await lease.transact(async () => {});
      const tip = await branchTip(ctx.repo.git, `refs/heads/${branch}`);
      // An earlier worker may have moved the branch already.
      if (tip && (await isAncestor(ctx.repo.git, commit, tip.commit))) result = { kind: "moved", notes: [] };
      else if (tip?.commit !== head) result = { kind: "stale" };
      else result = await moveBranch(drainer, new LocalTarget(ctx, branch), head, commit, checks);
    });
  }
  return result;
}

/** The source for a local branch. Its target is merged into it. */
export function branchSource(lease: Lease, branch: string, target: string): Source {
  const { ctx, id } = lease;
  const { git } = ctx.repo;
  return {
    names: { current: branch, incoming: target },
    exactBase: false,
    async read() {
      const [head, local, other] = await lookUp(git, [
        `refs/heads/${branch}`,
        `refs/heads/${target}`,
        `${target}^{commit}`,
      ]);
      const incoming = local ?? other;
      if (!head || !incoming) return { gone: `${head ? target : branch} no longer exists` };
      const shared = await mergeBase(git, head.id, incoming.id);
      if (shared === incoming.id) return { gone: `${branch} has all of ${target}` };
      return shared
        ? { base: shared, current: head.id, incoming: incoming.id }
        : { impossible: `${branch} and ${target} have no commit in common, or this clone is too shallow to have it` };
    },
    commit: (tree, { current, incoming }) =>
      userCommit(ctx, tree, [current, incoming], `Merge ${target} into ${branch}\n\nAmbit-Card: ${id}\n`),
    async deliver(resolved): Promise<Delivery> {
      // If the target was rewound, the merge would bring back the dropped commits.
      const now = await this.read();
      if ("incoming" in now && !(await isAncestor(git, resolved.incoming, now.incoming))) return { kind: "stale" };
      const result = await advance(lease, branch, resolved);
      if (result.kind !== "moved") return result;
      await lease.transact((tx) => closeResolved(tx, id, resolved));
      return { kind: "delivered" };
    },
  };
}
