import { describeRegion } from "../scope/describe.js";
import { matches } from "../scope/match.js";
import type { PathRules, Scope } from "../scope/region.js";
import { blockingPath } from "./grants.js";
import { type Schedulable, schedule } from "./schedule.js";

export interface Bottleneck {
  /** A file, or a pattern. */
  path: string;
  /** The indexes of the tasks that have to take turns on it. */
  tasks: number[];
}

/** How many rounds the tasks need if there is no limit on jobs. */
export function fewestRounds(tasks: Schedulable[], rules: PathRules): number {
  return Math.max(0, ...schedule(tasks, tasks.length, rules).map(({ round }) => round));
}

/** Maps each file on which two scopes block each other to its name for people. Two globs have only an invented file in common. */
function contestedFiles(scopes: Scope[], rules: PathRules): Map<string, string> {
  const files = new Map<string, string>();
  for (const [index, scope] of scopes.entries()) {
    for (const held of scopes.slice(0, index).flat()) {
      for (const wanted of scope) {
        const path = blockingPath([held], [wanted], rules);
        if (path === undefined) continue;
        const file = [held, wanted].find(({ kind, pattern }) => kind === "literal" || pattern === path)?.pattern;
        files.set(file ?? path, file ?? describeRegion(wanted));
      }
    }
  }
  return files;
}

/** Finds a file that alone makes more than half of the tasks run one after another. Of several, it finds the worst. */
export function findBottleneck(scopes: Scope[], rules: PathRules): Bottleneck | undefined {
  let worst: Bottleneck | undefined;
  let maxRounds = scopes.length / 2;
  for (const [file, path] of contestedFiles(scopes, rules)) {
    const onPath = scopes.map((scope) => scope.filter((entry) => matches(entry, file, rules)));
    const rounds = fewestRounds(
      onPath.map((scope) => ({ scope, after: [], done: false })),
      rules,
    );
    if (rounds <= maxRounds) continue;
    maxRounds = rounds;
    const tasks = onPath.flatMap((scope, index) =>
      onPath.some((other, at) => at !== index && blockingPath(other, scope, rules) !== undefined) ? index : [],
    );
    worst = { path, tasks };
  }
  return worst;
}
