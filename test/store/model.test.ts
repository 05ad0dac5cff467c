import fc from "fast-check";
import { sql } from "kysely";
import { afterEach, expect, test, vi } from "vitest";
import { withContext } from "../../src/api/call.js";
import { decide } from "../../src/app/claims/decide.js";
import { tryGrant } from "../../src/app/claims/wait.js";
import { renew, widen } from "../../src/app/claims/widen.js";
import { enqueue } from "../../src/app/proposals/land.js";
import { release } from "../../src/app/run/stop.js";
import { recover } from "../../src/app/tasks/recover.js";
import { identify } from "../../src/base/processes.js";
import { commitProposal } from "../../src/conflicts/worktree/commit.js";
import { openRepository } from "../../src/context/repo.js";
import { editTree } from "../../src/git/objects.js";
import { awaitVerdicts } from "../../src/landing/queue.js";
import { parseScope } from "../../src/scope/parse.js";
import { isPinned, renewClaim } from "../../src/store/claims.js";
import { scratchRepo } from "../support/repo.js";
import { collide, fileFor, patterns, Reference, writing } from "./reference.js";

// A long run: AMBIT_MODEL_RUNS=500 AMBIT_MODEL_SEED=7 npx vitest run test/store/model
const runs = Number(process.env.AMBIT_MODEL_RUNS || 8);
const seed = Number(process.env.AMBIT_MODEL_SEED || 1);

/** Time passes in hours, so that the test's own minutes never end a lease. */
const hourMs = 3_600_000;

const entry = fc.record({
  pattern: fc.constantFrom(...patterns),
  mode: fc.constantFrom("write", "write", "share", "read"),
});

/** Where a drainer dies, by the event that it was writing, and how far that has taken the landing. */
const deaths = [
  { reach: "end" },
  { reach: "end" },
  { reach: "batch", after: "batch.started" },
  { reach: "batch", before: "move.started" },
  { reach: "move", after: "move.started" },
  { reach: "move", before: "move.settled" },
  { reach: "end", after: "move.settled" },
];

const weights = {
  claim: 6,
  wait: 3,
  widen: 2,
  renew: 1,
  lapse: 2,
  propose: 3,
  land: 3,
  release: 1,
  crash: 1,
  takeOver: 2,
};

const step = fc.noBias(
  fc.record({
    kind: fc.constantFrom(...Object.entries(weights).flatMap(([kind, weight]) => Array(weight).fill(kind))),
    pick: fc.nat(20),
    scope: fc.uniqueArray(entry, { minLength: 1, maxLength: 2, selector: ({ pattern }) => pattern }),
    hours: fc.constantFrom(1, 2, 4),
    flag: fc.boolean(),
    death: fc.constantFrom(...deaths),
  }),
);

class Died extends Error {}

/** The context of a process that dies at an event, just before or just after its commit, and writes nothing more. */
function mortal(ctx, { before, after }) {
  let isDead = false;
  const transact = async (work) => {
    let types = [];
    const result = await ctx.repo.transact(async (tx) => {
      if (isDead) throw new Died();
      const afterSeq = await tx.lastSeq();
      const value = await work(tx);
      types = (await tx.events({ afterSeq })).map(({ type }) => type);
      isDead = types.includes(before);
      if (isDead) throw new Died();
      return value;
    });
    isDead ||= types.includes(after);
    if (isDead) throw new Died();
    return result;
  };
  return { ...ctx, repo: { ...ctx.repo, transact } };
}

const unlessDied = (work) =>
  work.then(
    () => false,
    (error) => error instanceof Died || Promise.reject(error),
  );

function byMode(scope) {
  const of = (wanted) => scope.filter(({ mode }) => mode === wanted).map(({ pattern }) => pattern);
  return { write: of("write"), share: of("share"), read: of("read") };
}

/** Each step is taken by Ambit and by the reference, and their answers are compared. */
function stepsFor(repo, ctx, model, ids, seen) {
  const { store, git } = ctx.repo;
  const { rules } = ctx.settings;
  const same = (what, actual, expected) => {
    seen.add(`${what} ${expected.length > 0 ? "refused" : "granted"}`);
    expect(actual.map(({ task }) => ids.indexOf(task.id)).sort()).toEqual(expected.sort());
  };
  const on = (phases, act) => async (drawn) => {
    const fitting = model.tasks.filter(({ phase }) => phases.includes(phase));
    const task = fitting[drawn.pick % fitting.length];
    if (task) await act(task, ids[task.number], drawn);
  };
  const holding = ["working", "proposed", "landing"];
  const open = ["waiting", ...holding];
  const blob = repo.git("rev-parse", "main:README.md");

  return {
    async claim({ scope, hours, flag, pick }) {
      const request = {
        ...{ intent: "Model", holder: "tester", target: "main", land: "auto", leaseMs: hours * hourMs },
        scope: parseScope(byMode(scope), ctx.caller.place, new Map()),
      };
      const ask = (asker) => asker.repo.transact((tx) => decide(tx, request, rules, flag ? "wait" : undefined));
      if (pick === 0 && flag)
        return expect(await unlessDied(ask(mortal(ctx, { before: "task.requested" })))).toBe(true);
      const decision = await ask(ctx);
      same("claim", decision.found, model.claim(scope, hours, flag));
      if (decision.id) ids.push(decision.id);
    },
    wait: on(["waiting"], async (task, id) =>
      same("wait", await ctx.repo.transact((tx) => tryGrant(tx, id, rules)), model.wait(task)),
    ),
    widen: on(holding, async (task, id, { scope: [wanted] }) => {
      const { blockers = [] } = await widen(ctx, { task: id, why: "more", ...byMode([wanted]) });
      same("widen", blockers, model.widen(task, wanted));
    }),
    renew: on(holding, async (task, id) =>
      same(`renew ${task.claim}`, (await renew(ctx, { task: id })).blockers ?? [], model.renew(task)),
    ),
    async lapse({ hours, flag }) {
      const { db, repo: name } = store.backend;
      const earlier = sql`expires_at - ${hours * hourMs}`;
      await db.updateTable("leases").set({ expires_at: earlier }).where("repo", "=", name).execute();
      model.now += hours;
      if (!flag) return;
      await recover(ctx);
      model.sweep();
      if (model.tasks.some(({ isPinned, expires }) => isPinned && expires <= model.now))
        seen.add("pinned past its lease");
    },
    propose: on(["working"], async (task, id) => {
      if (!fileFor(task)) return;
      const base = repo.tip();
      const tree = await editTree(git, `${repo.git("rev-parse", "main^{tree}")}`, [
        { path: fileFor(task), entry: { mode: "100644", id: blob } },
      ]);
      const proposal = { ...(await commitProposal(git, id, tree, base)), source: tree, undeclared: [] };
      await ctx.repo.transact(async (tx) => {
        await renewClaim(tx, id, rules);
        await tx.append(id, "scope.checked", { result: "pass", proposal, outside: [], unexcused: [] });
      });
      model.propose(task);
    }),
    land: on(["proposed", "landing"], async (task, id, { death }) => {
      if (task.phase === "proposed") {
        await ctx.repo.transact((tx) => enqueue(tx, id, rules));
        model.enqueue(task);
      }
      if (task.phase !== "landing" || model.isStalled) return;
      const hasDied = await unlessDied(awaitVerdicts(mortal(ctx, death), "main", [id]));
      model.drain(death.reach);
      model.isStalled = hasDied;
      seen.add(`land to ${death.reach}`);
      if (hasDied) await ctx.repo.transact((tx) => tx.extendLease("queue:main", 10_000 * hourMs));
    }),
    async takeOver() {
      await ctx.repo.transact((tx) => tx.dropLease("queue:main"));
      await recover(ctx);
      model.isStalled = false;
      model.settle();
      model.sweep();
    },
    release: on(open, async (task, id) => {
      expect(await isPinned(store, await store.task(id))).toBe(Boolean(task.isPinned));
      if (task.isPinned) return;
      await release(ctx, { task: id });
      model.release(task);
    }),
    crash: on(open, async (task, id) => {
      const dead = { ...identify(process.pid), started: "an earlier process" };
      await ctx.repo.transact((tx) => tx.append(id, "task.supervised", { process: dead }));
      await recover(ctx);
      model.loseSupervisor(task);
    }),
  };
}

/** A team's waiter has under a minute, which a slow machine could use up between two steps. */
async function stretchShortLeases(store) {
  const { db, repo } = store.backend;
  const now = await store.clock();
  await db
    .updateTable("leases")
    .set({ expires_at: now + hourMs / 2 })
    .where("repo", "=", repo)
    .where("subject", "like", "t-%")
    .where("expires_at", ">", now)
    .where("expires_at", "<", now + 60_000)
    .execute();
}

async function play(steps, seen) {
  const repo = scratchRepo();
  for (const [name, value] of Object.entries(repo.env)) if (name !== "PATH") vi.stubEnv(name, value);
  const repository = await openRepository(repo.root);
  const [model, ids] = [new Reference(repository.team !== undefined), []];
  await withContext(repository, {}, {}, {}, async (ctx) => {
    const take = stepsFor(repo, ctx, model, ids, seen);
    const stateOf = ({ phase, claim }) => `${phase} ${claim}`;
    for (const drawn of [...steps, { kind: "takeOver" }]) {
      await take[drawn.kind](drawn);
      await stretchShortLeases(ctx.repo.store);
      const tasks = new Map((await ctx.repo.store.all("tasks")).map((task) => [task.id, task]));
      expect(tasks.size).toBe(model.tasks.length);
      expect(ids.map((id) => stateOf(tasks.get(id)))).toEqual(model.tasks.map(stateOf));
      const live = model.tasks.filter(({ claim }) => claim === "live");
      expect(live.filter((a) => live.some((b) => a !== b && collide(writing(a.scope), writing(b.scope))))).toEqual([]);
    }
    const landed = model.tasks.filter(({ phase }) => phase === "landed").sort((a, b) => a.ticket - b.ticket);
    const log = repo.git("-c", "core.quotePath=false", "log", "--reverse", "--format=", "--name-only", "main");
    expect(log.split("\n")).toEqual(["README.md", ...landed.map(({ file }) => file)]);
    expect(repo.git("status", "--porcelain")).toBe("");
    expect(await ctx.repo.store.compareViews({ rebuild: false })).toEqual([]);
  }).finally(() => repository.store.close());
}

afterEach(() => vi.unstubAllEnvs());

test("random claims, waits, lapses, landings and crashes go as the reference says", { timeout: 0 }, async () => {
  const seen = new Set();
  const steps = fc.array(step, { maxLength: 200, size: "max" });
  await fc.assert(
    fc.asyncProperty(fc.noBias(steps), (drawn) => play(drawn, seen)),
    { seed, numRuns: runs, endOnFailure: !process.env.AMBIT_MODEL_RUNS },
  );
  const answers = ["claim", "wait", "widen", "renew lapsed"].flatMap((what) => [`${what} granted`, `${what} refused`]);
  expect([...seen]).toEqual(expect.arrayContaining([...answers, "land to batch", "land to move", "land to end"]));
});
