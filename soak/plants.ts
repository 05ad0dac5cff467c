import type { Settings } from "./soak.js";

type Plant = Pick<Settings, "patch" | "manners" | "tasks"> & { promise: number; fault: string };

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
    manners: ["slow"],
    tasks: 3,
  },
  {
    promise: 2,
    fault: "two writers are granted one path",
    patch: {
      file: "src/model/grants.ts",
      from: "write: { read: false, share: true, write: true }",
      to: "write: { read: false, share: false, write: false }",
    },
    manners: ["slow"],
    tasks: 3,
  },
  {
    promise: 3,
    fault: "the scope check sees no stray file",
    patch: { file: "src/tasks/strays.ts", from: "if (stray) strays.push(stray);", to: "" },
    manners: ["strays"],
    tasks: 2,
  },
  {
    promise: 4,
    fault: "a pass on one tree stands in for another",
    patch: { file: "src/checks/suite.ts", from: "const facts = [at.tree, ", to: "const facts = [" },
    manners: ["plain", "slow"],
    tasks: 2,
  },
  {
    promise: 5,
    fault: "a workspace is removed unsaved",
    patch: { file: "src/workspace/save.ts", from: "otherHeads.length === 0) return;", to: "false || tree) return;" },
    manners: ["fails"],
    tasks: 1,
  },
  {
    promise: 5,
    fault: "a landing overwrites an ignored file",
    patch: { file: "src/landing/checkout.ts", from: "if (before || !after) return [];", to: "if (path) return [];" },
    manners: ["forces"],
    tasks: 1,
  },
  {
    promise: 6,
    fault: "a task whose supervisor died is not recovered",
    patch: { file: "src/tasks/recover.ts", from: "await recoverTask(project, task);", to: "continue;" },
    manners: ["kills-supervisor"],
    tasks: 1,
  },
  {
    promise: 7,
    fault: "a scope violation names no path",
    patch: {
      file: "src/tasks/report.ts",
      from: "message, undeclared: question.undeclared,",
      to: "message, undeclared: [],",
    },
    manners: ["strays"],
    tasks: 1,
  },
];
