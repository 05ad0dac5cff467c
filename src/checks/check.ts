/** A target that is a branch on a remote. */
export interface ForgeTarget {
  branch: string;
  remote: string;
}

export interface Check {
  name: string;
  /** Runs with `sh -c`, at the root of a clean worktree. With `forge`, it only describes the check. */
  command: string;
  /** The statuses that the forge's CI must report, or true for those that the target requires. */
  forge?: string[] | true;
  /** With `forge`: the target that the commit is staged for. It is absent outside the queue, where CI is not asked. */
  stagedFor?: ForgeTarget;
  detected: boolean;
  /**
   * Of a detected check that may need more than this machine has, such as a library or a database. If it fails on the
   * target too, it counts as not run.
   */
  isTentative?: boolean;
  timeoutMs?: number;
  paths?: string[];
  /**
   * A JUnit XML file, or a directory that is searched recursively for them, relative to the worktree. It may hold `*`
   * and `**`, or be `reportVariable`. It is deleted before each run and read afterwards.
   */
  report?: string;
  /**
   * The program that must be on PATH. PATH starts with the worktree's `node_modules/.bin` and `.venv/bin`. If the
   * program is missing, a detected check is reported as not run.
   */
  tool?: string;
  kind: "build" | "lint" | "test" | "other";
}

/** The variable that holds the path for a command's report. The path is outside the worktree, and its folder exists. */
export const reportVariable = "$AMBIT_REPORT";

/** The checks detected for one ecosystem, before they get their final names. */
export interface DetectedChecks {
  ecosystem: string;
  checks: Partial<Record<"build" | "typecheck" | "lint" | "test", Pick<Check, "command" | "tool" | "report">>>;
}

/** The name under which a failed set-up is listed among the checks. */
export const setupCheck = "set-up";

export function stageOf({ name, kind }: Check): "build" | "lint" | "tests" {
  if (name === setupCheck || kind === "build") return "build";
  return kind === "lint" ? "lint" : "tests";
}
