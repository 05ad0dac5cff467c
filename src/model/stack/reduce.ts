import { type AcceptedConcerns, stillRefused } from "../concerns.js";
import type { Change } from "../reduce-task.js";
import type { Task } from "../task.js";
import { landsByItself } from "../task-state.js";
import type { CarriedWork, StackEvents } from "./events.js";
import { isFrozen, type Parent, type ReleasedParent, untoldReleases } from "./facts.js";
import { offeredBy, pushedBy } from "./pulls.js";

const maxFormerBases = 20;

function add(ids: string[] = [], more: string[]): string[] {
  return [...new Set([...ids, ...more])];
}

function withParents({ parents = [] }: Task, without: string | undefined, more: Parent[] = []): Parent[] {
  const kept = parents.filter(({ task }) => task !== without);
  return [...kept, ...more.filter(({ task }) => !kept.some((parent) => parent.task === task))];
}

const behind = { isBehind: true, isLeftToStack: true, halt: undefined } satisfies Change;

function movedTo(task: Task, { base, commit, formerBase }: CarriedWork): Change {
  return {
    base,
    restoreFrom: commit,
    formerBases: add(task.formerBases, [formerBase]).slice(-maxFormerBases),
    carries: (task.carries ?? 0) + 1,
    hasOldFiles: task.workspace !== undefined || undefined,
  };
}

function takenBack(task: Task, { head, proposal, work }: StackEvents["review.taken-back"]): Change {
  const { review, phase, verdict } = task;
  const isOpen = !review?.isClosed && !review?.mergedInto;
  return {
    ...behind,
    ...movedTo(task, work),
    phase: phase === "in-review" ? "proposed" : phase,
    proposal,
    verdict: verdict?.kind === "check-failed" ? verdict : undefined,
    review: undefined,
    earlierPush: review && { branch: review.branch, head, number: isOpen ? review.number : undefined },
  };
}

function carried(task: Task, data: StackEvents["task.carried"]): Change {
  const { parents, work, proposal, hasEdits, unmerged } = data;
  // What a parent's change breaks is new work, and gets repair turns of its own.
  const caughtUp = { parents, isBehind: undefined, repairs: task.isBehind ? 0 : task.repairs };
  // A task with a pull request is behind until its branch has followed.
  const followed = task.review ? {} : caughtUp;
  if (!work) return followed;
  const moved = {
    ...followed,
    ...movedTo(task, work),
    unmerged,
  };
  if (proposal) {
    const isAccepted = task.accepted !== undefined && task.accepted.tree === task.proposal?.tree;
    return {
      ...moved,
      proposal,
      accepted: isAccepted ? { concerns: [], ...task.accepted, tree: proposal.tree } : undefined,
    };
  }
  const isProposedAgain = task.agent !== undefined && task.phase === "proposed" && !task.turn && !hasEdits;
  return {
    ...moved,
    due: task.due ?? (isProposedAgain ? "proposal" : undefined),
    verdict: landsByItself(task.verdict) ? undefined : task.verdict,
  };
}

/** What a task waited for in vain counts as refused. */
export function withoutWish({ wish, refused = [] }: Task): Change {
  return wish ? { wish: undefined, refused: [...refused, ...stillRefused(wish.entries, refused)] } : {};
}

export const stackChanges: { [Type in keyof StackEvents]: (task: Task, data: StackEvents[Type]) => Change } = {
  "stack.joined": (task, { lenders, parents, base }) => ({
    sharesWith: add(task.sharesWith, lenders),
    parents: withParents(task, undefined, parents),
    startAt: base ?? task.startAt,
    stackWait: undefined,
  }),
  "stack.refused": (_, stackWait) => ({ stackWait }),
  "claim.lent": ({ sharesWith, children, asks, updatedAt }, { to, isParent }) => ({
    // The waiter has what it asked for, so the holder need not hear of it.
    asks: asks.filter(({ waiter }) => waiter !== to),
    sharesWith: add(sharesWith, [to]),
    children: isParent ? add(children, [to]) : children,
    updatedAt,
  }),
  "claim.passed": ({ passes = 0, updatedAt }) => ({ passes: passes + 1, updatedAt }),
  "parent.changed": () => behind,
  "parent.landed": (task, { task: id, isChanged }) => ({ parents: withParents(task, id), ...(isChanged && behind) }),
  "parent.released": (task, { task: id, intent, inherited }) => ({
    ...behind,
    parents: withParents(task, id, inherited),
    isBranchVoid: pushedBy(task) && true,
    releasedParents: [...(task.releasedParents ?? []), { task: id, intent }],
    // It was cleared to land on that work, and not without it.
    verdict: task.phase === "proposed" && task.verdict?.kind !== "check-failed" ? undefined : task.verdict,
  }),
  "child.adopted": ({ children, updatedAt }, { task }) => ({ children: add(children, [task]), updatedAt }),
  "task.carried": carried,
  "branch.started": (_, earlierPush) => ({ earlierPush }),
  "branch.voided": () => ({ ...behind, isBranchVoid: true }),
  "branch.dropped": ({ droppedBranches = 0 }) => ({
    earlierPush: undefined,
    isBranchVoid: undefined,
    droppedBranches: droppedBranches + 1,
  }),
  "review.closed": ({ review, earlierPush }) => ({
    ...behind,
    review: review && { ...review, isClosed: true },
    earlierPush: earlierPush && { ...earlierPush, number: undefined },
  }),
  "review.folded": ({ review }, { task, stackedOn }) => ({
    review: review && { ...review, mergedInto: task, stackedOn },
  }),
  "review.followed": (_, { review, parents }) => ({ review, ...(parents && { parents, isBehind: undefined }) }),
  "review.taken-back": takenBack,
  "workspace.updated": () => ({ hasOldFiles: undefined, unmerged: undefined }),
  "wish.made": (_, wish) => ({ wish }),
  "wish.changed": ({ updatedAt }, wish) => ({ wish, updatedAt }),
  "wish.ended": (task, { kind }) => (kind === "granted" ? { wish: undefined } : withoutWish(task)),
  "turn.waiting": (_, { tasks }) => ({ turnWaitsFor: tasks.length > 0 ? tasks : undefined }),
};

/** A parent that is at work again goes on lending the proposal that it had. */
export function withLentProposal(task: Task): Task {
  if (!task.children || !isFrozen(task)) return task;
  return { ...task, lent: offeredBy(task) };
}

function orNone(released: ReleasedParent[] = []): ReleasedParent[] | undefined {
  return released.length > 0 ? released : undefined;
}

export function releasesInTurn({ releasedParents }: Task, told: string[] = []): ReleasedParent[] | undefined {
  return releasedParents?.map((parent) => (told.includes(parent.task) ? { ...parent, told: true } : parent));
}

/** A turn that did not finish may not have acted on what it was told, so the next turn is told again. */
export function releasesAfterTurn(task: Task, hasFinished: boolean): ReleasedParent[] | undefined {
  return orNone(hasFinished ? untoldReleases(task) : task.releasedParents?.map(({ told: _, ...parent }) => parent));
}

export function afterClearing({ releasedParents }: Task, { concerns }: AcceptedConcerns): ReleasedParent[] | undefined {
  const known = concerns.flatMap((concern) => (concern.kind === "parent-released" ? concern.tasks : []));
  return orNone(releasedParents?.filter(({ task }) => !known.includes(task)));
}
