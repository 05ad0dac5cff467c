import { type AcceptedConcerns, stillRefused } from "../concerns.js";
import type { Change } from "../reduce-task.js";
import type { Task } from "../task.js";
import { landsByItself } from "../task-state.js";
import type { StackEvents } from "./events.js";
import { isFrozen, type Parent, type ReleasedParent, untoldReleases } from "./facts.js";

const maxFormerBases = 20;

function add(ids: string[] = [], more: string[]): string[] {
  return [...new Set([...ids, ...more])];
}

function withParents({ parents = [] }: Task, without: string | undefined, more: Parent[] = []): Parent[] {
  const kept = parents.filter(({ task }) => task !== without);
  return [...kept, ...more.filter(({ task }) => !kept.some((parent) => parent.task === task))];
}

const behind = { isBehind: true, isLeftToStack: true, halt: undefined } satisfies Change;

function carried(task: Task, data: StackEvents["task.carried"]): Change {
  const { parents, work, proposal, hasEdits, unmerged } = data;
  // What a parent's change breaks is new work, and gets repair turns of its own.
  const followed = { parents, isBehind: undefined, repairs: task.isBehind ? 0 : task.repairs };
  if (!work) return followed;
  const moved = {
    ...followed,
    base: work.base,
    restoreFrom: work.commit,
    formerBases: add(task.formerBases, [work.formerBase]).slice(-maxFormerBases),
    carries: (task.carries ?? 0) + 1,
    hasOldFiles: task.workspace !== undefined || undefined,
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
    releasedParents: [...(task.releasedParents ?? []), { task: id, intent }],
    // It was cleared to land on that work, and not without it.
    verdict: task.phase === "proposed" && task.verdict?.kind !== "check-failed" ? undefined : task.verdict,
  }),
  "child.adopted": ({ children, updatedAt }, { task }) => ({ children: add(children, [task]), updatedAt }),
  "task.carried": carried,
  "workspace.updated": () => ({ hasOldFiles: undefined, unmerged: undefined }),
  "wish.made": (_, wish) => ({ wish }),
  "wish.changed": ({ updatedAt }, wish) => ({ wish, updatedAt }),
  "wish.ended": (task, { kind }) => (kind === "granted" ? { wish: undefined } : withoutWish(task)),
  "turn.waiting": (_, { tasks }) => ({ turnWaitsFor: tasks.length > 0 ? tasks : undefined }),
};

/** A parent that is at work again goes on lending the proposal that it had. */
export function withLentProposal(task: Task): Task {
  if (!task.children || !isFrozen(task)) return task;
  const { commit, base, tree } = task.proposal;
  return { ...task, lent: { commit, base, tree } };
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
