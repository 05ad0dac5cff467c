export interface Check {
  name: string;
  /** For `sh -c`, at the root of a clean worktree. */
  command: string;
  detected: boolean;
  timeoutMs?: number;
  paths?: string[];
  /**
   * A JUnit XML file, or a directory that is searched recursively for them, relative to the worktree. It may hold `*`
   * and `**`, or be `reportVariable`. It is deleted before each run and read afterwards.
   */
  report?: string;
  /**
   * The program that must be on PATH, which starts with the worktree's `node_modules/.bin` and `.venv/bin`.
   * Without it a detected check is named as not run.
   */
  tool?: string;
  kind: "build" | "lint" | "test" | "other";
}

/** Names a file outside the worktree, in a folder that exists, to which a command may write its report. */
export const reportVariable = "$AMBIT_REPORT";

/** What one ecosystem offers, before it is named among the others. */
export interface Finding {
  ecosystem: string;
  checks: Partial<Record<"build" | "typecheck" | "lint" | "test", Pick<Check, "command" | "tool" | "report">>>;
}

/** The name under which a set-up that failed is listed among the checks. */
export const setupCheck = "set-up";

export function stageOf({ name, kind }: Check): "build" | "lint" | "tests" {
  if (name === setupCheck || kind === "build") return "build";
  return kind === "lint" ? "lint" : "tests";
}
