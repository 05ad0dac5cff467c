/** All the differences between judging a landing and judging a resolver's merge. */
export interface Policy {
  /** Completes "it fails … too" in a check's output. */
  onBaseline: string;
  /** Which trees may reuse an earlier pass. The other kind of tree is always checked again. */
  reusePassesOf: "candidate" | "baselines";
  /** Which failed checks may be tried again. */
  retry: "any-check" | "tests";
  /** Whether the baselines are run before a failed check is tried again, or after. */
  baselinesFirst: boolean;
  /** Whether a baseline runs every check, or stops after the one that failed on the candidate. */
  wholeBaselines: boolean;
  /** How a lint that fails on a baseline too is judged. Any other lint is judged like a test. */
  lint: "excuse-if-detected" | "compare-findings";
  /** Whether a build or a set-up that fails on a baseline too is excused, even with no report. */
  excuseBuild: boolean;
  /** Whether a command that is not found on either tree counts as not run. */
  excuseMissingTool: boolean;
  /** What to do when a check fails on a baseline too, and it is unknown whether the candidate adds a failure. */
  whenUnknown: "refuse" | "count-as-not-run";
  /** Whether checks that were skipped, or came after a failure, are listed too. */
  listAllChecks: boolean;
}

/** For work that goes to its target: the queue, pull requests, `ambit check` and the editor. */
export const landingPolicy: Policy = {
  onBaseline: "on the target",
  // The target is checked even if it passed before. The machine itself may be broken, and that is no task's fault.
  reusePassesOf: "candidate",
  retry: "any-check",
  baselinesFirst: false,
  wholeBaselines: false,
  lint: "excuse-if-detected",
  excuseBuild: false,
  excuseMissingTool: false,
  whenUnknown: "refuse",
  listAllChecks: true,
};

/** For a resolver's merge. A failure that either side also has does not count against it. */
export const mergePolicy: Policy = {
  onBaseline: "before the merge",
  reusePassesOf: "baselines",
  // Without a retry, a flaky test would use up an attempt and permanently exclude the correct plan.
  retry: "tests",
  baselinesFirst: true,
  wholeBaselines: true,
  lint: "compare-findings",
  excuseBuild: true,
  excuseMissingTool: true,
  // A person is then asked to accept the merge.
  whenUnknown: "count-as-not-run",
  listAllChecks: false,
};
