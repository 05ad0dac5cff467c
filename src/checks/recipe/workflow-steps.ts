import { parse } from "yaml";
import { attempt } from "../../base/attempt.js";

type Workflow = { jobs?: Record<string, { steps?: { run?: unknown; "working-directory"?: unknown }[] }> };

/** The shell of each step of a workflow. One that cannot be parsed has none. */
export function commandsIn(workflow: string): string[] {
  const read = () =>
    Object.values((parse(workflow, { logLevel: "error" }) as Workflow).jobs ?? {})
      .flatMap(({ steps = [] }) => steps)
      .flatMap(({ run, "working-directory": folder = "." }) => (typeof run === "string" ? `cd ${folder}\n${run}` : []));
  return attempt(read) ?? [];
}
