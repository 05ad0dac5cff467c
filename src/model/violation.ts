import { mayWrite } from "../scope/judge.js";
import type { PathRules } from "../scope/region.js";
import type { PathVersion, Task } from "./task.js";

/** The changes that neither the claim nor a person has given leave for. */
export function undeclaredChanges(
  task: Pick<Task, "scope" | "unexcused" | "allowed">,
  changes: PathVersion[],
  rules: PathRules,
): PathVersion[] {
  const unexcused = new Set(task.unexcused);
  const allowed = new Set(task.allowed.map(({ path, version }) => `${version} ${path}`));
  return changes.filter(
    ({ path, version }) =>
      (unexcused.has(path) || !mayWrite(task.scope, path, rules)) && !allowed.has(`${version} ${path}`),
  );
}
