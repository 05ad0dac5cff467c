import { pause } from "../../base/timing.js";
import { branchTip, isAncestor, lookUp, mergeBase } from "../../git/objects.js";
import { userCommit } from "../../landing/commit.js";
import { Drainer } from "../../landing/drainer.js";
import { LocalTarget } from "../../landing/local-target.js";
import { moveBranch, settleOpenMove } from "../../landing/move.js";
import type { Advance } from "../../landing/target.js";
import type { Resolved } from "../../model/resolution.js";
import { closeResolved } from "../../store/cards.js";
import type { Lease } from "../cards/lease.js";
import type { Delivery, Source } from "../cards/source.js";

/** The move goes through the branch's own queue, so it is journalled and recovered like a landing. */
async function advance(lease: Lease, branch: string, { head, commit, checks }: Resolved): Promise<Advance> {
  const { project } = lease;
  let result: Advance | undefined;
  for (; !result; await pause(result ? 0 : 100, project.signal)) {
    await Drainer.attempt(project, branch, async (drainer) => {
      await settleOpenMove(project, drainer);
      await lease.transact(async () => {});
      const tip = await branchTip(project.git, `refs/heads/${branch}`);
      // A worker before this one may have got as far as the move.
      if (tip && (await isAncestor(project.git, commit, tip.commit))) result = { kind: "moved", notes: [] };
      else if (tip?.commit !== head) result = { kind: "stale" };
      else result = await moveBranch(drainer, new LocalTarget(project, branch), head, commit, checks);
    });
  }
  return result;
}

/** A local branch, into which its base is merged. */
export function branchSource(lease: Lease, branch: string, base: string): Source {
  const { project, id } = lease;
  const { git } = project;
  return {
    names: { current: branch, incoming: base },
    exactBase: false,
    async read() {
      const [head, local, other] = await lookUp(git, [
        `refs/heads/${branch}`,
        `refs/heads/${base}`,
        `${base}^{commit}`,
      ]);
      const incoming = local ?? other;
      if (!head || !incoming) return { gone: `${head ? base : branch} no longer exists` };
      const shared = await mergeBase(git, head.id, incoming.id);
      if (shared === incoming.id) return { gone: `${branch} has all of ${base}` };
      return shared
        ? { base: shared, current: head.id, incoming: incoming.id }
        : { impossible: `${branch} and ${base} have no commit in common, or this clone is too shallow to have it` };
    },
    commit: (tree, { current, incoming }) =>
      userCommit(project, tree, [current, incoming], `Merge ${base} into ${branch}\n\nAmbit-Card: ${id}\n`),
    async deliver(resolved): Promise<Delivery> {
      // The merge would bring back the commits that a rewound base has dropped.
      const now = await this.read();
      if ("incoming" in now && !(await isAncestor(git, resolved.incoming, now.incoming))) return { kind: "stale" };
      const result = await advance(lease, branch, resolved);
      if (result.kind !== "moved") return result;
      await lease.transact((tx) => closeResolved(tx, id, resolved));
      return { kind: "delivered" };
    },
  };
}
