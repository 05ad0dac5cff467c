import type { Patch } from "./build.js";
import type { Rule } from "./checker/promises.js";
import type { Behavior, Job } from "./jobs.js";

export interface Plant {
  /** The rule that must report the fault. */
  rule: Rule;
  fault: string;
  /** More than one where Ambit has a second line of defence. */
  patches: Patch[];
  behaviors: Behavior[];
  /** What all of its jobs have, if they are not to run in the foreground and write one file. */
  common?: Partial<Job>;
  /** How many of its jobs run at once, if not two. */
  processes?: number;
}

/** Faults for the checker to catch. Each is patched into a scratch build, and has a few jobs that bring it out. */
export const plants: Plant[] = [
  {
    rule: "No worker without a grant",
    fault: "a waiting task's agent is started",
    patches: [
      {
        file: "src/model/phases.ts",
        from: 'needsDraft ? "draft" : "wait"',
        to: 'needsDraft ? "draft" : "turn"',
      },
    ],
    behaviors: ["slow", "slow"],
  },
  {
    rule: "A plan keeps its order",
    fault: "a plan ignores `after`",
    patches: [
      {
        file: "src/app/plans/plan.ts",
        from: "const pending = before.find((other) => !hasLanded(other) && !this.frozen.has(other));",
        to: "const pending = undefined;",
      },
    ],
    behaviors: ["planned"],
  },
  {
    rule: "Nothing starts before its --after",
    fault: "a task that has begun counts as landed",
    patches: [{ file: "src/app/claims/after.ts", from: 'phase === "landed" ||', to: 'phase !== "waiting" ||' }],
    behaviors: ["comes-first"],
    common: { isBackground: true, scope: ["-s", "src/a0/f0.txt"] },
  },
  {
    rule: "No turn runs twice at once",
    fault: "a dead supervisor's agent is left running",
    patches: [{ file: "src/app/tasks/recover.ts", from: "await terminateGroup(found.turn, 1000);", to: "{}" }],
    behaviors: ["loses-supervisor"],
  },
  {
    rule: "At most `jobs` agents run",
    fault: "the supervisor runs one agent too many",
    patches: [{ file: "src/app/tasks/supervision/jobs.ts", from: "this.free = limit;", to: "this.free = limit + 1;" }],
    behaviors: ["slow", "slow"],
    common: { isBackground: true, scope: ["-s", "src/a0/f0.txt"] },
  },
  {
    rule: "No forbidden pair of claims",
    fault: "two writers are granted one path",
    patches: [
      {
        file: "src/model/grants.ts",
        from: "write: { read: false, share: true, write: true }",
        to: "write: { read: false, share: false, write: false }",
      },
    ],
    behaviors: ["slow", "slow"],
  },
  {
    rule: "No forbidden pair of claims",
    fault: "two writers are granted one symbol",
    patches: [
      {
        file: "src/scope/overlap.ts",
        from: "const symbol = namesIn([a, b]).find(inBoth);",
        to: "const symbol = undefined;",
      },
    ],
    behaviors: ["symbol", "symbol"],
  },
  {
    rule: "No forbidden pair of claims",
    fault: "a stacked request is granted beside a task that is at work",
    patches: [
      { file: "src/model/stack/line.ts", from: 'other.claim === "live" && !frozen.includes(other)', to: "!other" },
    ],
    behaviors: ["slow", "slow"],
    common: { stacks: true },
  },
  {
    rule: "No two turns on forbidden paths",
    fault: "a parent's turn does not wait for its child's",
    patches: [{ file: "src/app/tasks/stack/at-work.ts", from: "found.push(other.id);", to: "{}" }],
    behaviors: ["reviewed-noted"],
  },
  {
    rule: "No parent lands through a child",
    fault: "a child keeps the lines of its released parent",
    patches: [
      {
        file: "src/app/sync/carry.ts",
        from: "move(ctx, task, { own, base, tree: merge.tree }, save)",
        to: "move(ctx, task, { own, base, tree: own.tree }, save)",
      },
    ],
    behaviors: ["reviewed-released"],
  },
  {
    rule: "No parent lands through a child",
    fault: "a child lands before its parent is cleared",
    patches: [{ file: "src/model/stack/facts.ts", from: "return parents.map(({ task }) => task);", to: "return [];" }],
    behaviors: ["reviewed-released"],
  },
  {
    rule: "No waiter starves",
    fault: "a waiter may be passed without end",
    patches: [{ file: "src/model/stack/line.ts", from: "maxPasses = 4;", to: "maxPasses = Infinity;" }],
    behaviors: ["holds-up"],
    processes: 3,
  },
  {
    rule: "No stack deadlocks",
    fault: "a cleared child goes on waiting for a parent that has landed",
    patches: [{ file: "src/store/stacks.ts", from: "awaitsParent(child) && areQueued", to: "false" }],
    behaviors: ["reviewed-noted"],
  },
  {
    rule: "Nothing undeclared lands",
    fault: "the scope check sees no stray file",
    patches: [{ file: "src/app/tasks/strays.ts", from: "if (stray) strays.push(stray);", to: "" }],
    behaviors: ["strays"],
  },
  {
    rule: "Nothing undeclared lands",
    fault: "the scope check sees no stray symbol",
    patches: [
      {
        file: "src/app/tasks/strays.ts",
        from: "if (undeclared.length === 0) return undefined;",
        to: "return undefined;",
      },
    ],
    behaviors: ["symbol-strays"],
  },
  {
    rule: "Nothing undeclared lands",
    fault: "a rename carries an edit past the claim",
    patches: [
      {
        file: "src/landing/carried.ts",
        from: "if (paths.length === 0) return undefined;",
        to: "return undefined;",
      },
    ],
    behaviors: ["renames"],
  },
  {
    rule: "Nothing unread lands",
    fault: "`land` takes a newer version than was read",
    patches: [{ file: "src/app/proposals/land.ts", from: "throw changedSinceRead(id);", to: "return now;" }],
    behaviors: ["reviewed-reproposed"],
  },
  {
    rule: "Nothing unread lands",
    fault: "`allow` takes a newer version than was read",
    patches: [{ file: "src/app/tasks/shown.ts", from: 'if (!isCurrent(version)) return "changed";', to: "" }],
    behaviors: ["strays-again"],
  },
  {
    rule: "Each line is its own agent's",
    fault: "a commit that the target has dropped lands with the task that merged it",
    patches: [
      {
        file: "src/workspace/own/from-target.ts",
        from: "if (others.length === 0 || changes.length === 0) return [];",
        to: "return [];",
      },
    ],
    behaviors: ["merges-draft"],
  },
  {
    rule: "Only forward, to checked trees",
    fault: "a pass on one tree stands in for another",
    patches: [{ file: "src/checks/evidence.ts", from: ".update(JSON.stringify(facts))", to: "" }],
    behaviors: ["plain", "plain"],
  },
  {
    rule: "Only forward, to checked trees",
    fault: "what a check left behind stays for the next",
    patches: [
      {
        file: "src/workspace/setup.ts",
        from: "await restoreOutput(slot, guarded(slot, slot.setup?.outputs ?? []))",
        to: "true",
      },
    ],
    behaviors: ["symbol", "symbol", "symbol"],
  },
  {
    rule: "A fresh clone passes",
    fault: "the checks come from the user's checkout",
    patches: [
      {
        file: "src/landing/target-settings.ts",
        from: "const source = await findConfig(repo, target, tip);",
        to: "const source = await findConfig(repo); earlier = undefined;",
      },
    ],
    behaviors: ["breaks-unwatched"],
  },
  {
    rule: "A fresh clone passes",
    fault: "the set-up's output is reused after its source has changed",
    patches: [{ file: "src/workspace/reuse/setup-key.ts", from: "known, others, values", to: "known, values" }],
    behaviors: ["plain", "plain", "breaks"],
  },
  {
    rule: "No agent moves a shared ref",
    fault: "an agent's git may move any branch",
    patches: [{ file: "src/workspace/shared-refs/scripts.ts", from: "is_own() {", to: "is_own() { return 0" }],
    behaviors: ["takes-target", "takes-branch"],
  },
  {
    rule: "No work is lost",
    fault: "a workspace is removed unsaved",
    patches: [
      {
        file: "src/workspace/save.ts",
        from: "otherHeads.length === 0) return false;",
        to: "false || tree) return false;",
      },
    ],
    behaviors: ["fails"],
  },
  {
    rule: "No work is lost",
    fault: "a turn starts without the work of the one before",
    patches: [
      {
        file: "src/app/run/turn.ts",
        from: "const launch = launchOf(ctx, agent, slot.path);",
        to: 'await ctx.repo.git.run(["-C", slot.path, "checkout", "."]); const launch = launchOf(ctx, agent, slot.path);',
      },
    ],
    behaviors: ["fails-once"],
  },
  {
    rule: "No work is lost",
    fault: "a landing overwrites an ignored file",
    patches: [
      { file: "src/landing/targets/checkout.ts", from: "if (before || !after) return [];", to: "if (path) return [];" },
    ],
    behaviors: ["forces"],
  },
  {
    rule: "Every commit is saved",
    fault: "only the last of an agent's commits is saved",
    patches: [{ file: "src/workspace/save.ts", from: "...(await tipsBeyond(repo.git, touched, [head]))", to: "" }],
    behaviors: ["experiments"],
  },
  {
    rule: "Stashes and branches are whole",
    fault: "an agent shares the user's stash",
    patches: [
      {
        file: "src/workspace/shared-refs/guard.ts",
        from: 'PATH: [join(folder, "bin"), env.PATH].join(delimiter),',
        to: "",
      },
      { file: "src/workspace/shared-refs/put-back.ts", from: "if (taken.length === 0) return;", to: "return;" },
    ],
    behaviors: ["pops-nothing"],
  },
  {
    rule: "An undo is exact",
    fault: "an undo reverts the commit before as well",
    patches: [
      {
        file: "src/app/proposals/undo.ts",
        from: "{ clean: true, tree: parent.tree }",
        to: '{ clean: true, tree: (await resolveCommit(git, commit + "^^")).tree }',
      },
    ],
    behaviors: ["plain", "plain", "undone"],
  },
  {
    rule: "The next command recovers",
    fault: "a task whose supervisor died is not recovered",
    patches: [{ file: "src/app/tasks/recover.ts", from: "(task) => recoverTask(ctx, task)", to: "() => {}" }],
    behaviors: ["kills-supervisor"],
  },
  {
    rule: "The next command recovers",
    fault: "a trimmed task is dropped with its declared work",
    patches: [{ file: "src/app/proposals/answer.ts", from: ".tree)).length === 0)", to: ".tree)).length >= 0)" }],
    behaviors: ["strays"],
  },
  {
    rule: "No waiting task is lost",
    fault: "a new supervisor drops the waiting tasks that it was not given",
    patches: [
      {
        file: "src/app/background/run-task.ts",
        from: '  if (need === "grant" &&',
        to: `if (need === "grant" && hasLostEnvironment) return tx.append(id, "task.released", {}).then(() => false);
          if (need === "grant" &&`,
      },
    ],
    behaviors: ["loses-supervisor", "loses-supervisor", "loses-supervisor"],
  },
  {
    rule: 'Every "no" explains',
    fault: "a scope violation names no path",
    patches: [
      {
        file: "src/app/proposals/report.ts",
        from: "message, undeclared: question.undeclared,",
        to: "message, undeclared: [],",
      },
    ],
    behaviors: ["strays"],
  },
];
