import type { Checked, Conflicts, Decided, HandResolution } from "../../src/api/page-types.js";
import { send } from "../act.js";
import { call } from "../api.js";

/** What is being resolved, and the three routes for it. */
export interface Subject {
  kind: "task" | "branch" | "pull";
  load(): Promise<Conflicts>;
  check(resolution: HandResolution): Promise<Checked>;
  resolve(resolution: HandResolution, onPending: (message: string) => void): Promise<Decided>;
}

export function subjectOf(query: URLSearchParams): Subject | undefined {
  const { task, branch, base: incoming, repo = "", pr } = Object.fromEntries(query);
  const [, owner, name] = /^([^/]+)\/([^/]+)$/.exec(repo) ?? [];
  if (owner && name && pr) {
    const pull = { owner, name, number: Number(pr) };
    return {
      kind: "pull",
      load: () => call("GET /v1/pulls/{owner}/{name}/{number}/conflicts", pull),
      check: (resolution) => send("POST /v1/pulls/{owner}/{name}/{number}/check", { ...pull, ...resolution }),
      resolve: (resolution, onPending) =>
        send("POST /v1/pulls/{owner}/{name}/{number}/resolve", { ...pull, ...resolution }, onPending),
    };
  }
  if (task)
    return {
      kind: "task",
      load: () => call("GET /v1/tasks/{task}/conflicts", { task }),
      check: (resolution) => send("POST /v1/tasks/{task}/check", { task, ...resolution }),
      resolve: (resolution, onPending) => send("POST /v1/tasks/{task}/resolve", { task, ...resolution }, onPending),
    };
  if (!branch) return undefined;
  const named = { branch, into: incoming };
  return {
    kind: "branch",
    load: () => call("GET /v1/branches/{branch}/conflicts", named),
    check: (resolution) => send("POST /v1/branches/{branch}/check", { ...named, ...resolution }),
    resolve: (resolution, onPending) =>
      send("POST /v1/branches/{branch}/resolve", { ...named, ...resolution }, onPending),
  };
}
