import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkAfter } from "../../src/app/claims/after.js";
import { decide } from "../../src/app/claims/decide.js";
import { tryStack } from "../../src/app/claims/stack/grant.js";
import { tryGrant } from "../../src/app/claims/wait.js";
import { enqueue } from "../../src/app/proposals/land.js";
import { tasksInTheWay } from "../../src/app/tasks/stack/at-work.js";
import * as facts from "../../src/model/stack/facts.js";
import * as family from "../../src/model/stack/family.js";
import { Line } from "../../src/model/stack/line.js";
import { isOneChain } from "../../src/model/stack/pulls.js";
import { acceptConcerns, holdForPerson } from "../../src/store/cards.js";
import { lapse, release, renewClaim } from "../../src/store/claims.js";
import { parentsOf as storedParents } from "../../src/store/stacks.js";
import { Store } from "../../src/store/store.js";
import { exact as rules, scopeOf } from "../scope/support.js";
import { scratchRepo } from "../support/repo.js";
import { collide, writing } from "./reference.js";
import { followPull, push } from "./stack-pull-steps.js";
import {
  depthOf,
  isAtWork,
  isFrozen,
  isOpen,
  lendsTo,
  maxPasses,
  meets,
  mustFollow,
  needsTurn,
  parentsOf,
  StackReference,
  stackDepth,
} from "./stack-reference.js";

// A long run: AMBIT_MODEL_RUNS=500 AMBIT_MODEL_SEED=7 npx vitest run test/store/stack-model
const runs = Number(process.env.AMBIT_MODEL_RUNS || 10);
const seed = Number(process.env.AMBIT_MODEL_SEED || 1);

const entry = fc.record({
  pattern: fc.constantFrom("a/x/**", "a/x/**", "a/y/**", "a0/**", "a/**"),
  mode: fc.constantFrom("write", "write", "write", "share", "read"),
});

/** Steps with several words are taken one after the other on one task, so that stacks grow. */
const weights = {
  ...{ request: 2, "request turn propose": 5, ask: 2, "ask turn propose": 6, turn: 3, propose: 3, "turn propose": 2 },
  ...{ follow: 3, note: 2, clear: 5, judge: 4, lapse: 2, release: 1 },
};

const pullWeights = {
  ...{ "request turn propose clear": 5, "ask turn propose clear": 8, "note turn propose clear": 2, "turn propose": 3 },
  ...{ turn: 1, propose: 2, follow: 6, note: 1, clear: 5, judge: 2, merge: 1, lapse: 1, release: 1, reject: 1 },
};

const stepOf = (kinds) =>
  fc.record({
    kind: fc.constantFrom(...Object.entries(kinds).flatMap(([kind, weight]) => Array(weight).fill(kind))),
    pick: fc.nat(59),
    scope: fc.uniqueArray(entry, { minLength: 1, maxLength: 2, selector: ({ pattern }) => pattern }),
    // Each of these holds in about one step of five.
    rarely: fc.tuple(...Array(3).fill(fc.constantFrom(true, false, false, false, false))),
  });

const numbers = (tasks) => tasks.map(({ number }) => number).sort();

/** Each step has the tasks that it fits, and takes one of them through Ambit and through the reference. */
function stepsFor(store, model, seen, hasPulls) {
  const transact = (work) => store.transact({ kind: "person", name: "tester" }, work);
  const known = (id) => model.tasks.find((task) => task.id === id);
  const proposalOf = ({ number, version }) => ({
    commit: `${number}.${version}`,
    base: "b",
    tree: "t",
    undeclared: [],
  });
  const headOf = ({ number, version }) => `h${number}.${version}`;
  const lentBy = (parents) =>
    parents.map(({ id, lent, review, proposal }) => ({
      task: id,
      commit: lent?.commit ?? review?.head ?? proposal.commit,
    }));

  /** What git would say. */
  async function offerFor(task, conflicts) {
    const open = await store.openTasks();
    const { lenders } = new Line(open, rules).placeOf(open.find(({ id }) => id === task.id));
    const parents = lenders.filter(({ id }) => id === task.after?.id || meets(known(id), task.scope));
    const [key, ids] = [family.stackKey(lenders, open), parents.map(({ id }) => id)];
    if (family.depthOf(parents, open) >= stackDepth) return { key, kind: "depth", tasks: ids };
    if (task.isPull && ids.length > 0 && !isOneChain(parents, open)) return { key, kind: "branches", tasks: ids };
    if (conflicts && parents.length > 0) return { key, kind: "conflict", tasks: ids };
    return { key, kind: "stacks", parents: ids, base: { commit: "b", parents: lentBy(parents) } };
  }

  async function askAmbit(task, conflicts) {
    const { id } = task;
    if (!task.stacks) return { blockers: await transact((tx) => tryGrant(tx, id, rules)) };
    // A waiter takes its place before it looks, as it does in the second round of its wait.
    if (task.claim !== "waiting") await transact((tx) => tryStack(tx, id, rules, undefined));
    const offer = await offerFor(task, conflicts);
    return (await transact((tx) => tryStack(tx, id, rules, offer))) ?? {};
  }

  async function end(task) {
    await transact(async (tx) => release(tx, await tx.task(task.id), "test"));
    model.end(task, "released");
  }

  async function ask(task, { rarely: [conflicts] }) {
    const { blockers = [], unfrozen = [], stackWait } = await askAmbit(task, conflicts);
    if (task.after?.phase === "released") {
      expect((await store.task(task.id)).after).toEqual([task.after.id]);
      return end(task);
    }
    const { answer, awaited = [] } = model.ask(task, conflicts);
    const found = new Set([...blockers.map((it) => it.task), ...unfrozen].map(({ id }) => known(id)));
    expect(numbers([...found])).toEqual(numbers(awaited));
    if (answer !== "waits") expect(stackWait?.kind ?? "granted").toBe(answer);
    seen.add(`ask: ${answer}`);
    if (task.stacks && awaited.some(({ passes, claim }) => claim === "waiting" && passes === maxPasses))
      seen.add("kept behind a waiter that was passed enough");
    if (answer === "granted")
      await transact((tx) => tx.append(task.id, "workspace.assigned", { path: "/w", base: "b" }));
  }

  return {
    request: {
      async take(_, { scope, pick, rarely: [isPlain, isByHand, comesAfter] }) {
        const isPull = hasPulls && pick % 7 > 0;
        const frozen = model.tasks.filter((other) => lendsTo(other, { isPull }));
        const after = comesAfter && !isPlain ? frozen[pick % frozen.length] : undefined;
        const task = model.request({ scope, after, isPull, stacks: !isPlain, hasAgent: !isByHand });
        const request = {
          ...{ intent: "Model", holder: "tester", target: "main", land: isPull ? "pr" : "review", leaseMs: 3_600_000 },
          scope: scope.flatMap(({ mode, pattern }) => scopeOf({ [mode]: [pattern] })),
          agent: isByHand ? undefined : { argv: ["agent"], repairTurns: 1000 },
          stack: isPlain ? undefined : { checkout: "/" },
          after: after && [after.id],
        };
        task.id = (await transact((tx) => decide(tx, request, rules, isPlain ? "wait" : "stack"))).id;
        if (after) await checkAfter({ repo: { store, transact } }, task.id);
        await ask(task, { rarely: [] });
      },
    },
    ask: { fits: ({ phase }) => phase === "waiting", take: ask },
    turn: {
      fits: (task) => needsTurn(task) && task.phase !== "waiting" && !mustFollow(task),
      async take(task) {
        const { id } = task;
        const found = await transact(async (tx) => {
          const now = await tx.task(id);
          const others = await tasksInTheWay(tx, now, rules);
          const releasedParents = now.releasedParents?.map((parent) => parent.task);
          if (others.length === 0 && (await renewClaim(tx, id, rules)).length === 0)
            await tx.append(id, "turn.started", { process: {}, releasedParents });
          return others;
        });
        const expected = model.inTheWayOfTurn(task);
        expect(numbers(found.map(known))).toEqual(numbers(expected));
        for (const other of expected) seen.add(`turn waits for a ${task.parents.has(other) ? "parent" : "borrower"}`);
        if (expected.length === 0) model.startTurn(task);
      },
    },
    propose: {
      fits: (task) => task.isRunning || (!task.hasAgent && (task.phase === "working" || task.verdict === "failed")),
      async take(task) {
        model.propose(task);
        await transact(async (tx) => {
          if (task.hasAgent) await tx.append(task.id, "turn.ended", { code: 0 });
          await renewClaim(tx, task.id, rules);
          await tx.append(task.id, "scope.checked", { result: "pass", proposal: proposalOf(task), unexcused: [] });
        });
      },
    },
    follow: {
      fits: mustFollow,
      async take(task) {
        const { hasPull } = task;
        model.follow(task);
        const work = { commit: "w", base: "b", formerBase: "b" };
        const moved = task.phase === "proposed" && { work, proposal: proposalOf(task) };
        await transact(async (tx) => {
          const parents = lentBy(await storedParents(tx, await tx.task(task.id)));
          if (hasPull) await followPull(tx, task.id, { head: headOf(task), parents, work, proposal: proposalOf(task) });
          else await tx.append(task.id, "task.carried", { parents, ...moved });
        });
        seen.add(hasPull ? `a pull request ${task.hasPull ? "follows" : "is replaced"}` : "carry");
      },
    },
    note: {
      fits: ({ hasAgent, phase }) => hasAgent && ["proposed", "landing", "in-review"].includes(phase),
      async take(task) {
        await transact(async (tx) => {
          if (task.phase === "landing") await tx.append(task.id, "task.returned", { kind: "withdrawn" });
          await tx.append(task.id, "task.resumed", {});
        });
        model.note(task);
      },
    },
    clear: {
      fits: (task) => task.phase === "proposed" && !task.verdict && !needsTurn(task) && !(task.hasPull && task.isVoid),
      async take(task) {
        await transact(async (tx) => {
          if (await holdForPerson(tx, task.id, facts.releaseConcerns(await tx.task(task.id))))
            await acceptConcerns(tx, await tx.task(task.id));
          await enqueue(tx, task.id, rules);
        });
        model.clear(task);
        if (task.isPull) {
          const isPushed = model.push(task);
          expect(await transact((tx) => push(tx, task.id, { head: headOf(task), number: task.pull }))).toBe(isPushed);
        }
        if (task.parents.size > 0) seen.add("cleared before a parent");
      },
    },
    judge: {
      fits: ({ phase }) => phase === "landing",
      async take(_, { rarely: [fails] }) {
        const [{ id }] = (await store.tasksIn("main", "landing")).sort((a, b) => a.ticket - b.ticket);
        expect(numbers(parentsOf(known(id)))).toEqual([]);
        await transact(async (tx) => {
          if ((await renewClaim(tx, id, rules)).length > 0)
            await tx.append(id, "task.returned", { kind: "lease-lost" });
          else if (fails) await tx.append(id, "task.returned", { kind: "check-failed", checks: [] });
          else await tx.append(id, "task.landed", { checks: [], notes: [] });
        });
        if (fails && model.open.some(({ parents }) => parents.has(known(id)))) seen.add("a parent fails");
        model.judge(known(id), !fails);
      },
    },
    merge: {
      fits: (task) => task.isPull && isFrozen(task) && !task.isBehind && task.parents.size === 0,
      async take(task) {
        await transact((tx) => tx.append(task.id, "review.merged", { landings: [] }));
        if (model.open.some(({ parents }) => parents.has(task))) seen.add("a parent is merged");
        model.end(task, "landed");
      },
    },
    lapse: {
      fits: ({ claim }) => claim === "live" || claim === "waiting",
      async take(task) {
        await transact(async (tx) => lapse(tx, await tx.task(task.id), "test"));
        task.claim = "lapsed";
      },
    },
    release: {
      fits: isOpen,
      take(task) {
        if (model.open.some(({ parents }) => parents.has(task))) seen.add("a parent is released");
        return end(task);
      },
    },
    reject: { fits: (task) => model.open.some(({ hasPull, parents }) => hasPull && parents.has(task)), take: end },
  };
}

/** Returns the state, in which both agree. */
async function compare(store, model) {
  model.settle();
  const stored = new Map((await store.openTasks()).map((task) => [task.id, task]));
  const { open } = model;
  const expected = open.map((task) => {
    const { id, phase, claim, passes } = task;
    const isBehind = Boolean(task.isBehind);
    const parents = parentsOf(task).map((parent) => parent.id);
    return [id, phase, claim, passes, isBehind, !!task.isVoid, isFrozen(task), isAtWork(task), parents.sort()].join(
      " ",
    );
  });
  const actual = [...stored.values()].map((task) => {
    const { id, phase, claim, passes = 0, isBehind = false } = task;
    const parents = facts.parentIds(task);
    return [
      id,
      phase,
      claim,
      passes,
      isBehind,
      !!task.isBranchVoid,
      facts.isFrozen(task),
      facts.isAtWork(task),
      parents.sort(),
    ].join(" ");
  });
  expect(actual.sort()).toEqual(expected.sort());

  const atWork = open.filter(isAtWork);
  const clashes = (a) => atWork.some((b) => a !== b && collide(writing(a.scope), writing(b.scope)));
  const isQueuedBehind = (child, parent) =>
    parent.phase === "landing" && stored.get(parent.id).ticket < stored.get(child.id).ticket;
  const isEarly = (task) => task.phase === "landing" && !parentsOf(task).every((it) => isQueuedBehind(task, it));
  const hasReleasedWork = ({ branch = [] }) => [...branch].some(({ phase }) => phase === "released");
  expect({
    offersReleasedWork: numbers(open.filter((task) => hasReleasedWork(task) && !task.isVoid)),
    atWorkTogether: numbers(atWork.filter(clashes)),
    queuedBeforeParent: numbers(open.filter(isEarly)),
    passedTooOften: numbers(open.filter(({ passes }) => passes > maxPasses)),
    tooDeep: numbers(open.filter((task) => depthOf(task) > stackDepth)),
  }).toEqual({ offersReleasedWork: [], atWorkTogether: [], queuedBeforeParent: [], passedTooOften: [], tooDeep: [] });
  return expected.join("\n");
}

/** Takes only steps that go forward: nobody releases a task, and no lease runs out. */
async function finishAll(store, model, steps) {
  for (let hasMoved = true; hasMoved; ) {
    const before = await store.lastSeq();
    const stateOf = () =>
      JSON.stringify(model.open.map((it) => [it.phase, it.claim, it.version, it.verdict, it.isDue]));
    const state = stateOf();
    for (const kind of ["ask", "follow", "turn", "propose", "clear", "judge", "merge"])
      for (const task of model.open) {
        if (!steps[kind].fits(task)) continue;
        await steps[kind].take(task, { rarely: [] });
        model.settle();
      }
    await compare(store, model);
    hasMoved = state !== stateOf() && before !== (await store.lastSeq());
  }
  expect(await compare(store, model), "These tasks wait for each other").toBe("");
}

async function play(drawn, place, seen, hasPulls) {
  const url = process.env.AMBIT_TEST_STORE;
  const store = await (url ? Store.connect(url, place) : Store.open(place));
  try {
    const model = new StackReference();
    const steps = stepsFor(store, model, seen, hasPulls);
    for (const step of drawn) {
      let task: object | undefined;
      for (const { fits, take } of step.kind.split(" ").map((kind) => steps[kind])) {
        const fitting = fits && (task ? [task] : model.open).filter(fits);
        if (fitting?.length === 0) break;
        task = fitting?.[step.pick % fitting.length];
        await take(task, step);
        task ??= model.tasks.at(-1);
        await compare(store, model);
      }
    }
    await finishAll(store, model, steps);
    expect(await store.compareViews({ rebuild: false })).toEqual([]);
  } finally {
    await store.close();
  }
}

/** Returns the cases that the runs have met. */
async function playAll({ hasPulls }) {
  const { sandbox } = scratchRepo(null);
  const seen = new Set();
  let count = 0;
  const steps = fc.noBias(fc.array(stepOf(hasPulls ? pullWeights : weights), { maxLength: 200, size: "max" }));
  await fc.assert(
    fc.asyncProperty(steps, (drawn) => play(drawn, join(sandbox, `store-${count++}`), seen, hasPulls)),
    { seed, numRuns: runs, endOnFailure: !process.env.AMBIT_MODEL_RUNS },
  );
  return [...seen].sort();
}

test("random stacks go as the reference says, and can always finish", { timeout: 0 }, async () => {
  expect(await playAll({ hasPulls: false })).toEqual([
    "a parent fails",
    "a parent is released",
    ...["ask: conflict", "ask: depth", "ask: granted", "ask: waits"],
    "carry",
    "cleared before a parent",
    "kept behind a waiter that was passed enough",
    ...["turn waits for a borrower", "turn waits for a parent"],
  ]);
});

test("random stacks of pull requests go as the reference says, and none offers a released task's work", {
  timeout: 0,
}, async () => {
  const cases = ["a parent is merged", "a pull request follows", "a pull request is replaced", "ask: branches"];
  expect(await playAll({ hasPulls: true })).toEqual(expect.arrayContaining(cases));
});
