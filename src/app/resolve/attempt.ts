import { listSome } from "../../base/words.js";
import type { Judge } from "../../checks/judge.js";
import { verifyResolution } from "../../conflicts/verify/resolution.js";
import type { Layout } from "../../conflicts/worktree/layout.js";
import type { Context } from "../../context/context.js";
import { changesBetween, privateCommit } from "../../git/objects.js";
import type { AttemptRecord, AttemptStart, Resolution } from "../../model/cards/resolution.js";
import type { Attempt } from "../../model/outcome.js";
import { isProtected } from "../../scope/match.js";
import type { MergeVerdict } from "./merge-checks.js";
import { checkMerge } from "./merge-checks.js";
import { type ResolverReport, readResolverReport } from "./resolver-report.js";
import { planOf } from "./strategies.js";
import type { Turn } from "./turn.js";

export type Judged =
  | { kind: "failed"; attempt: AttemptRecord }
  | { kind: "asked"; question: string }
  | { kind: "passed"; attempt: AttemptRecord; tree: string; verdict: MergeVerdict; remarks: string[] };

/**
 * A plan that failed one of these stages would fail it again. The other stages are cheap, and may pass with a reason.
 */
const finalFailures: Attempt["failed"][] = ["build", "lint", "tests"];

/** A file without a conflict may be changed only to adapt it to the merge, and the resolver must name it. */
async function findDisallowedChanges(
  { repo, settings }: Context<"repo" | "settings">,
  layout: Layout,
  others: { path: string; after?: unknown }[],
  report: ResolverReport,
): Promise<string[]> {
  const deleted = others.filter(({ after }) => !after).map(({ path }) => path);
  const touched =
    deleted.length > 0 ? (await changesBetween(repo.git, layout.base, layout.provisional)).map(({ path }) => path) : [];
  return others.flatMap(({ path }) => {
    if (isProtected(path, settings.rules)) return `${path} is protected, and was changed`;
    if (deleted.includes(path) && !touched.includes(path)) return `${path} was deleted, though neither side touched it`;
    return report.adapted.some((named) => named.path === path)
      ? []
      : `${path} has no conflict, and was changed without an AMBIT-ADAPTED line`;
  });
}

/** Verifies one result, and stops at the first failure. Without a turn, the result is the merge by rule. */
export async function judgeAttempt(
  ctx: Context<"repo" | "settings">,
  layout: Layout,
  start: AttemptStart,
  { attempts }: Resolution,
  judge: Judge,
  turn?: Turn,
): Promise<Judged> {
  const tree = turn?.tree ?? layout.provisional;
  const [plan, edits] = await Promise.all([
    planOf(ctx.repo.git, layout, tree, turn?.decided ?? []),
    changesBetween(ctx.repo.git, layout.provisional, tree),
  ]);
  const byRule = [...new Set(layout.merged.map(({ path }) => path))].map((path) => ({
    path,
    strategy: "both" as const,
  }));
  const attempt: AttemptRecord = {
    ...start,
    choices: [...plan.choices, ...byRule],
    fingerprint: plan.fingerprint,
    tree,
  };
  const fail = (failed: Attempt["failed"], detail: string | undefined, output?: string): Judged => ({
    kind: "failed",
    attempt: { ...attempt, failed, detail, output },
  });

  const conflicted = layout.conflicts.flatMap(({ paths }) => paths);
  const others = edits.filter(({ path }) => !conflicted.some((part) => path === part || path.startsWith(`${part}/`)));
  const report = readResolverReport(turn?.result.answer ?? turn?.result.output ?? "", [
    ...conflicted,
    ...edits.map(({ path }) => path),
  ]);
  if (turn?.breaches.length)
    return fail(
      "rules",
      turn.breaches.join(", "),
      `It did or tried what a resolver must not: ${turn.breaches.join(", ")}.`,
    );
  if (report.question) return { kind: "asked", question: report.question };
  if (turn?.result.failure)
    return fail("agent", turn.result.timedOut ? "timed out" : `exit ${turn.result.code ?? turn.result.signal}`);
  const problems = await findDisallowedChanges(ctx, layout, others, report);
  if (problems.length > 0) return fail("rules", "other files", problems.slice(0, 20).join("\n"));

  const { failed, excused } = await verifyResolution(ctx.repo, layout, tree, {
    decided: turn?.decided ?? [],
    reasons: report.reasons,
  });
  // List only paths that git named: a path that the agent created would put the agent's text into the note.
  if (failed)
    return fail(
      failed.check,
      listSome(
        failed.paths.filter((path) => conflicted.includes(path)),
        3,
      ),
      failed.problems.slice(0, 20).join("\n"),
    );
  const same = attempts.find(
    (other) =>
      finalFailures.includes(other.failed) &&
      // For a linter, spacing and order matter too.
      (other.failed === "lint" ? other.tree === tree : other.fingerprint === plan.fingerprint) &&
      other.head === start.head &&
      other.incoming === start.incoming,
  );
  if (same) return fail("repeat", `attempt ${same.number}`);

  const commit = await privateCommit(ctx.repo.git, tree, [layout.current, layout.incoming], "Merge");
  const verdict = await checkMerge(judge, { commit, tree }, layout);
  if (verdict.failed) return fail(verdict.failed.stage, verdict.failed.result.name, verdict.failed.result.output);
  const adapted = report.adapted.filter(({ path }) => others.some((change) => change.path === path));
  const remarks = [
    ...adapted.map(({ path, why }) => `Adapted ${path}${why && `: ${why}`}`),
    ...excused.map(({ path, what, why }) => `Dropped from ${path}: ${what}. The agent's reason: ${why}`),
  ];
  return { kind: "passed", attempt, tree, verdict, remarks };
}
