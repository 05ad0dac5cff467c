import { UserError } from "../../base/errors.js";
import { shortId } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import type { Pull } from "../../forge/forge.js";
import { type Host, openHost } from "../../forge/open.js";
import { branchRef, headRef } from "../../forge/remote.js";
import { isAncestor, mergeBase } from "../../git/objects.js";
import { userCommit } from "../../landing/commit.js";
import { attemptBranch, type Block, type PullSubject } from "../../model/cards/resolution.js";
import { closeResolved } from "../../store/cards.js";
import { conflictCard, type Lease } from "../cards/lease.js";
import { mirrorCard } from "../cards/mirror.js";
import type { Delivery, Source } from "../cards/source.js";

/** In a shallow clone git finds no merge base, or a wrong one. */
export async function requireHistory({ git }: Repo): Promise<void> {
  if ((await git.line(["rev-parse", "--is-shallow-repository"])) === "false") return;
  throw new UserError(
    "shallow-clone",
    "This clone is shallow, so Ambit cannot tell what a pull request conflicts with.",
    ["Get the whole history: git fetch --unshallow", "In a workflow, check out with fetch-depth: 0."],
  );
}

/** Returns why no code may be run for this head, or undefined if it may. */
export function blockForHead(
  { from, isFromDefault, branch }: Pull,
  head: string,
  cleared: string | undefined,
): Block | undefined {
  if (from === "gone") return { reason: "cannot-merge", note: "its fork has been deleted", head };
  if (isFromDefault)
    return {
      reason: "cannot-push",
      note: `its head is the default branch, ${branch}, which Ambit merges nothing into`,
      head,
    };
  if (from === "here" || cleared === head) return undefined;
  return {
    reason: "fork_code",
    note: `it comes from a fork, and nothing runs commit ${shortId(head)} until a person clears it`,
    head,
  };
}

/** Reads a pull request's current state and fetches both sides. None of its code is run. */
export async function readPull(repo: Repo, { forge, remote }: Host, number: number) {
  const pull = await forge.pull(number);
  if (pull.state !== "open") return { gone: `#${number} was ${pull.state}` };
  await requireHistory(repo);
  const commits = await remote.fetch([headRef(pull), branchRef(pull.base)]);
  const [current, incoming] = [commits.get(headRef(pull)), commits.get(branchRef(pull.base))];
  if (!current || !incoming) return { gone: `${current ? pull.base : pull.branch} no longer exists` };
  const base = await mergeBase(repo.git, current, incoming);
  return base === incoming ? { gone: `#${number} has all of ${pull.base}` } : { pull, base, current, incoming };
}

/** The source for a pull request. Its target is merged into it. */
export function pullSource(lease: Lease, { number, branch, base: target }: PullSubject): Source {
  const { ctx, id } = lease;
  // A pull request's target can change while its card is open.
  const names = { current: branch, incoming: target };
  return {
    names,
    exactBase: false,

    async read() {
      const found = await readPull(ctx.repo, await openHost(ctx), number);
      if (found.gone !== undefined) return { gone: found.gone };
      const { pull, base, current, incoming } = found;
      names.incoming = pull.base;
      if (!base) return { impossible: `${pull.branch} and ${pull.base} have no commit in common` };
      const block = blockForHead(pull, current, (await conflictCard(ctx.repo.store, id)).resolution.cleared);
      return block ? { blocked: block } : { base, current, incoming };
    },

    announce: (starting) => mirrorCard(ctx, id, { starting }),

    commit: (tree, { current, incoming }) =>
      userCommit(ctx, tree, [current, incoming], `Merge ${names.incoming} into ${branch}\n\nAmbit-Card: ${id}\n`),

    async deliver(resolved): Promise<Delivery> {
      const host = await openHost(ctx);
      const now = await readPull(ctx.repo, host, number);
      const close = async (): Promise<Delivery> => {
        await lease.transact((tx) => closeResolved(tx, id, resolved));
        return { kind: "delivered" };
      };
      if (now.gone !== undefined || now.current !== resolved.head) {
        // An earlier worker may have pushed the merge already.
        const tip = await host.remote.tip(branch);
        return tip && (await isAncestor(ctx.repo.git, resolved.commit, tip)) ? close() : { kind: "stale" };
      }
      // If the target was rewound, the merge would bring back the dropped commits.
      if (!(await isAncestor(ctx.repo.git, resolved.incoming, now.incoming))) return { kind: "stale" };

      await lease.transact(async () => {});
      const isOwn = now.pull.from === "here";
      const to = isOwn ? now.pull.branch : attemptBranch(id, resolved.number);
      const push = await host.remote.push(to, isOwn ? resolved.head : undefined, resolved.commit);
      if (push.kind === "pushed") return close();
      if (push.kind === "stale" && isOwn) return push;
      const reason = push.kind === "refused" ? push.reason : "a branch with that name already exists";
      return { kind: "refused", note: `the merge passed, but the push to ${to} was refused: ${reason}` };
    },
  };
}
