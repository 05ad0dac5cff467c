import type { Patch } from "./build.js";
import type { Behavior } from "./jobs.js";

interface Plant {
  promise: number;
  fault: string;
  patch: Patch;
  behaviors: Behavior[];
}

/** Faults for the checker to catch. Each is patched into a scratch build, and has a few jobs that bring it out. */
export const plants: Plant[] = [
  {
    promise: 1,
    fault: "a waiting task's agent is started",
    patch: {
      file: "src/model/phases.ts",
      from: 'task.stopped ? "report" : "wait"',
      to: 'task.stopped ? "report" : "turn"',
    },
    behaviors: ["slow", "slow"],
  },
  {
    promise: 2,
    fault: "two writers are granted one path",
    patch: {
      file: "src/model/grants.ts",
      from: "write: { read: false, share: true, write: true }",
      to: "write: { read: false, share: false, write: false }",
    },
    behaviors: ["slow", "slow"],
  },
  {
    promise: 3,
    fault: "the scope check sees no stray file",
    patch: { file: "src/app/tasks/strays.ts", from: "if (stray) strays.push(stray);", to: "" },
    behaviors: ["strays"],
  },
  {
    promise: 4,
    fault: "a pass on one tree stands in for another",
    patch: { file: "src/checks/suite.ts", from: "const facts = [at.tree, ", to: "const facts = [" },
    behaviors: ["plain", "plain"],
  },
  {
    promise: 5,
    fault: "a workspace is removed unsaved",
    patch: { file: "src/workspace/save.ts", from: "otherHeads.length === 0) return;", to: "false || tree) return;" },
    behaviors: ["fails"],
  },
  {
    promise: 5,
    fault: "a turn starts without the work of the one before",
    patch: {
      file: "src/app/run/turn.ts",
      from: "const launch = launchOf(ctx, agent, slot.path);",
      to: 'await ctx.repo.git.run(["-C", slot.path, "checkout", "."]); const launch = launchOf(ctx, agent, slot.path);',
    },
    behaviors: ["fails-once"],
  },
  {
    promise: 5,
    fault: "a landing overwrites an ignored file",
    patch: { file: "src/landing/checkout.ts", from: "if (before || !after) return [];", to: "if (path) return [];" },
    behaviors: ["forces"],
  },
  {
    promise: 6,
    fault: "a task whose supervisor died is not recovered",
    patch: { file: "src/app/tasks/recover.ts", from: "await recoverTask(ctx, task);", to: "continue;" },
    behaviors: ["kills-supervisor"],
  },
  {
    promise: 6,
    fault: "a trimmed task is dropped with its declared work",
    patch: { file: "src/app/proposals/answer.ts", from: ".tree)).length === 0)", to: ".tree)).length >= 0)" },
    behaviors: ["strays"],
  },
  {
    promise: 7,
    fault: "a scope violation names no path",
    patch: {
      file: "src/app/proposals/report.ts",
      from: "message, undeclared: question.undeclared,",
      to: "message, undeclared: [],",
    },
    behaviors: ["strays"],
  },
];
