// The rules of stacking, written plainly and apart from the code under test. Tasks refer to each other directly.

import { collide, writing } from "./reference.js";

export const maxPasses = 4;
export const stackDepth = 3;

export const isOpen = ({ phase }) => phase !== "landed" && phase !== "released";

/** A note, a failed check or a released parent keeps a task from lending until somebody has dealt with it. */
const hasMoreToDo = ({ isDue, verdict, hasLostParent }) => isDue || verdict === "failed" || hasLostParent;

export const needsTurn = (task) => isOpen(task) && task.hasAgent && !task.isRunning && hasMoreToDo(task);

/** A task that ends as a pull request lends its branch, so that must be pushed and fit to land. */
const isOffered = ({ isPull, isVoid, phase }) => (isPull ? phase === "in-review" && !isVoid : phase === "proposed");

export const isFrozen = (task) => task.phase === "landing" || (isOffered(task) && !hasMoreToDo(task));

export const lendsTo = (holder, asker) => isFrozen(holder) && holder.isPull === asker.isPull;

const isBusy = (task) => task.isRunning || (!task.hasAgent && task.phase === "working");

export const isAtWork = (task) => task.claim === "live" && isBusy(task);

export const mustFollow = (task) => task.isBehind && isOpen(task) && task.phase !== "landing" && !isBusy(task);

export const parentsOf = (task) => [...task.parents.keys()];

const withAncestors = (tasks) => [...new Set(tasks.flatMap((task) => [task, ...withAncestors(parentsOf(task))]))];

export const depthOf = (task) => 1 + Math.max(0, ...parentsOf(task).map(depthOf));

/** The parent that was built on all the others. */
const topOf = (parents) => parents.find((top) => parents.every((other) => withAncestors([top]).includes(other)));

/** Whether there is a branch for the task's pull request to go into. */
function hasBase(task) {
  const top = topOf(parentsOf(task));
  return !top || (top.hasPull && !top.isVoid);
}

/** A proposal changes what the first entry of its scope lets it write, and nothing else. */
export function meets(lender, scope) {
  const asWritten = (entries) => entries.map((entry) => ({ ...entry, mode: "write" }));
  return collide(asWritten(writing(lender.scope).slice(0, 1)), asWritten(scope));
}

const versionsOf = (tasks) =>
  withAncestors(tasks)
    .map(({ number, version }) => `${number}.${version}`)
    .sort()
    .join();

export class StackReference {
  tasks = [];
  tickets = 0;
  pulls = 0;

  get open() {
    return this.tasks.filter(isOpen);
  }

  request(wanted) {
    const task = { ...wanted, number: this.tasks.length, phase: "waiting", claim: "none", passes: 0, version: 0 };
    // Each parent, with the version of it that the task has followed.
    Object.assign(task, { parents: new Map(), sharesWith: new Set(), isDue: task.hasAgent });
    this.tasks.push(task);
    return task;
  }

  placeOf(task) {
    const rivals = this.open.filter((other) => other !== task && collide(other.scope, task.scope));
    const holders = rivals.filter(({ claim }) => claim === "live");
    const earlier = rivals.filter(({ claim, ticket }) => claim === "waiting" && ticket < task.ticket);
    if (!task.stacks) return { awaited: [...holders, ...earlier] };

    const after = this.open.filter((other) => other === task.after);
    const unfrozen = [...new Set([...holders, ...after])].filter((other) => !lendsTo(other, task));
    if (unfrozen.length > 0) return { awaited: unfrozen };
    const lenders = [...new Set([...rivals.filter((other) => lendsTo(other, task)), ...after])];
    const awaited = earlier.filter((other) => other.passes >= maxPasses || this.canStart(other));
    return { awaited, lenders, earlier, isRefused: task.refusedAt === versionsOf(lenders) };
  }

  canStart(task) {
    const { awaited, isRefused } = this.placeOf(task);
    return awaited.length === 0 && !isRefused;
  }

  /** Returns what happened, and the tasks that it waits for. With `conflicts`, its parents' work does not merge. */
  ask(task, conflicts) {
    if (task.claim !== "waiting") Object.assign(task, { claim: "waiting", ticket: ++this.tickets });
    const { awaited, lenders = [], earlier = [], isRefused } = this.placeOf(task);
    if (awaited.length > 0) return { answer: "waits", awaited };
    if (isRefused) return { answer: task.refusal };

    const parents = lenders.filter((lender) => lender === task.after || meets(lender, task.scope));
    const isTooDeep = parents.some((parent) => depthOf(parent) >= stackDepth);
    const isForked = task.isPull && parents.length > 0 && !topOf(parents);
    if (isTooDeep || isForked || (conflicts && parents.length > 0)) {
      const refusal = isTooDeep ? "depth" : isForked ? "branches" : "conflict";
      Object.assign(task, { refusedAt: versionsOf(lenders), refusal });
      return { answer: task.refusal };
    }
    for (const waiter of earlier) waiter.passes++;
    for (const parent of parents) task.parents.set(parent, parent.version);
    for (const other of [...lenders, ...withAncestors(parents)]) {
      other.sharesWith.add(task);
      task.sharesWith.add(other);
    }
    Object.assign(task, { phase: "working", claim: "live" });
    return { answer: "granted" };
  }

  /** Returns whether the task has its claim afterwards. */
  retake(task) {
    const mayShare = (other) => task.sharesWith.has(other) && !(isBusy(task) && isAtWork(other));
    const holders = this.open.filter((other) => other !== task && other.claim === "live" && !mayShare(other));
    if (!holders.some((other) => collide(writing(other.scope), task.scope))) task.claim = "live";
    return task.claim === "live";
  }

  /** A turn waits for those at work on its paths, and for a parent that is about to be. */
  inTheWayOfTurn(task) {
    const goesFirst = (other) =>
      task.parents.has(other) && other.claim === "live" && (needsTurn(other) || mustFollow(other));
    return [...task.sharesWith].filter(
      (other) => (isAtWork(other) || goesFirst(other)) && collide(other.scope, writing(task.scope)),
    );
  }

  startTurn(task) {
    if (!this.retake(task)) return;
    Object.assign(task, { phase: "working", isRunning: true, isDue: false, hasLostParent: false, verdict: undefined });
  }

  propose(task) {
    task.isRunning = false;
    this.retake(task);
    Object.assign(task, { phase: "proposed", verdict: undefined });
    // Others see the new work of a pull request only when it is pushed.
    if (!task.hasPull) task.version++;
  }

  note(task) {
    Object.assign(task, { phase: task.phase === "landing" ? "proposed" : task.phase, isDue: true });
  }

  follow(task) {
    if (task.hasPull && task.isVoid) {
      const phase = task.phase === "in-review" ? "proposed" : task.phase;
      return void Object.assign(task, { phase, hasPull: false, verdict: undefined, version: task.version + 1 });
    }
    for (const parent of parentsOf(task)) task.parents.set(parent, parent.lent);
    task.isBehind = false;
    if (!task.hasPull && task.phase === "proposed") task.version++;
    if (task.hasPull && hasBase(task)) this.putOnBase(task);
  }

  /** `branch` has the tasks whose commits are in the task's branch. */
  putOnBase(task) {
    const top = topOf(parentsOf(task));
    task.branch = new Set([task, ...(task.branch ?? []), ...(top?.branch ?? [])]);
    Object.assign(task, { basedOn: top?.pull, version: task.version + 1 });
  }

  /** Returns whether the task was pushed. A void branch is given up, with its pull request. */
  push(task) {
    if (task.verdict !== "cleared" || !hasBase(task)) return false;
    if (task.isVoid) Object.assign(task, { isVoid: false, branch: undefined });
    if (task.hasPull) task.version++;
    else this.putOnBase(Object.assign(task, { hasPull: true, pull: ++this.pulls }));
    Object.assign(task, { phase: "in-review", verdict: undefined });
    return true;
  }

  clear(task) {
    task.hasLostParent = false;
    task.verdict = this.retake(task) ? "cleared" : undefined;
  }

  /** The queue takes the task that is at its head. */
  judge(task, passes) {
    const hasClaim = this.retake(task);
    if (hasClaim && passes) this.end(task, "landed");
    else Object.assign(task, { phase: "proposed", verdict: hasClaim ? "failed" : undefined });
  }

  end(task, phase) {
    Object.assign(task, { phase, claim: "none", isRunning: false });
    for (const child of this.open.filter(({ parents }) => parents.has(task))) {
      child.isBehind ||= phase === "released" || task.isPull || child.parents.get(task) !== task.version;
      child.parents.delete(task);
      if (phase === "landed") continue;
      for (const [parent, version] of task.parents) if (!child.parents.has(parent)) child.parents.set(parent, version);
      child.hasLostParent = true;
      child.isVoid = child.branch !== undefined;
      if (child.phase === "landing") child.phase = "proposed";
      if (child.verdict === "cleared") child.verdict = undefined;
    }
  }

  settlePull(task) {
    if (task.branch && !task.isVoid && parentsOf(task).some(({ isVoid }) => isVoid))
      Object.assign(task, { isVoid: true, isBehind: true });
    if (!hasBase(task)) return;
    task.isBehind ||= task.hasPull && task.basedOn !== topOf(parentsOf(task))?.pull;
    if (task.verdict === "cleared" && !(task.hasPull && task.isVoid)) task.verdict = undefined;
  }

  /** Works out what follows from a step, parents first. */
  settle() {
    for (const task of withAncestors(this.open).sort((a, b) => depthOf(a) - depthOf(b))) {
      const parents = parentsOf(task);
      const areQueued = parents.every(({ phase }) => phase === "landing");
      if (task.phase === "landing" && !areQueued) Object.assign(task, { phase: "proposed", verdict: "cleared" });
      if (task.isPull) this.settlePull(task);
      else if (task.phase === "proposed" && task.verdict === "cleared" && areQueued && !task.isDue)
        Object.assign(task, { phase: "landing", verdict: undefined });
      if (isFrozen(task)) task.lent = task.version;
      if (parents.every((parent) => isFrozen(parent) && !parent.isBehind))
        task.isBehind ||= parents.some((parent) => parent.lent !== task.parents.get(parent));
    }
  }
}
