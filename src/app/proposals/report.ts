import { quote } from "shlex";
import { turnLog } from "../../agents/run.js";
import type { UserError } from "../../base/errors.js";
import { count, listSome, shortId } from "../../base/words.js";
import { outsideDependencyHints } from "../../conflicts/worktree/workspace.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Card } from "../../model/cards/card.js";
import { describeIncoming, incomingOf } from "../../model/describe/conflict.js";
import {
  describeMerges,
  describeScope,
  describeTime,
  failedNames,
  quoted,
  wasChecked,
} from "../../model/describe/task.js";
import { describeLocation, isElsewhere } from "../../model/machines.js";
import type { CheckFailed, CheckResult, Conflicted, Failure, TaskOutcome, TaskSummary } from "../../model/outcome.js";
import { type Landing, type Task, type TurnEnd, taskRef } from "../../model/task.js";
import { isRejectedByHook } from "../../model/task-parts/commit-message.js";
import { waitsToBeHeard } from "../../model/task-parts/conversation.js";
import type { OpenPull, PreparedReconciliation, Verdict } from "../../model/task-state.js";
import { writeEntries } from "../../model/violation.js";
import { openCards, summarizeCard } from "../cards/cards.js";
import { currentBlockers, leaseLost } from "../claims/lease-lost.js";
import { refusal } from "../claims/refusal.js";
import { rewordOptions } from "../commits/message.js";
import { withClaimTrailer } from "../tasks/claim-trailer.js";
import { endedError } from "../tasks/find.js";
import { option, taskOption } from "../tasks/options.js";
import { summarize, summaryOf } from "../tasks/summary.js";
import { noteRefusals } from "./concerns.js";
import { proposedForReview } from "./review/result.js";
import { noteLandedChildren, queuedBehindParents } from "./stack-report.js";

export function failure(
  { code, message, hints }: Pick<UserError, "code" | "message" | "hints">,
  task?: TaskSummary,
): Failure {
  return { outcome: "error", task, message, error: { code, message, hints } };
}

/** Describes which checks passed. A check that did not run is never described as passed. */
export function describeChecks(checks: CheckResult[], subject = "The merged tree"): string {
  if (checks.length === 0) return "It was not checked: no checks are configured in ambit.toml, and none were detected.";
  const passed = checks.filter((check) => wasChecked([check])).map(({ name }) => name);
  return passed.length > 0
    ? `${subject} passed ${passed.join(", ")}.`
    : "It was not checked: no check finished successfully.";
}

export async function checkFailed(
  { repo, output }: Context<"repo" | "output">,
  task: Task,
  checks: CheckResult[],
  redTip?: string,
): Promise<CheckFailed> {
  const { id, target } = task;
  const head = {
    outcome: "check-failed" as const,
    task: await summarize(repo.store, task),
    checks,
    targetRed: redTip !== undefined,
  };
  if (isRejectedByHook(checks)) {
    const message = `The repository's commit-msg hook rejects the message of ${id}, so it did not land. Its work is kept.`;
    return { ...head, message, options: rewordOptions(task) };
  }
  if (redTip === undefined) {
    const work = isElsewhere(task, repo.team) ? undefined : task.saved;
    for (const hint of work ? await outsideDependencyHints(repo, work, task.base) : []) output.note(hint);
    const options = [
      ...(task.agent ? [taskOption("resume", id, "Give the agent this output, to fix the failure")] : []),
      taskOption("land", id, `Land again, after fixing it${head.task.workspace ? ` in ${head.task.workspace}` : ""}`),
    ];
    return {
      ...head,
      options,
      message: `${id} fails ${failedNames(checks)} when merged with ${target}, and did not land. Its work is kept.`,
    };
  }
  for (const hint of await outsideDependencyHints(repo, redTip)) output.note(hint);
  return {
    ...head,
    message: [
      `The target is red: ${failedNames(checks)} already fails on ${target} (${shortId(redTip)}), so ${id} is not the cause. Its work is kept.`,
      `- Fix ${target}.${task.land === "pr" ? "" : " A task that makes the checks pass can land, and the refused tasks then continue automatically."}`,
      "- Or give the check a `report` (JUnit XML) in ambit.toml, so that only new failures count.",
      "- Or change the check there, or remove it.",
    ].join("\n"),
    options: [taskOption("land", id, `Land it, after a commit of your own to ${target} or a change to ambit.toml`)],
  };
}

export async function conflicted(
  repo: Repo,
  task: Task,
  prepared: PreparedReconciliation,
  headline?: string,
): Promise<Conflicted> {
  const { workspace, prompt, intents, accepted, proposed } = prepared;
  const conflicts = prepared.conflicts.map(({ path, kind, detail }) => ({ path, kind, detail }));
  return {
    outcome: "conflict",
    task: await summarize(repo.store, task),
    message:
      headline ??
      `${task.id} has ${count(conflicts.length, "conflict")} with ${describeIncoming(incomingOf(task))}, and did not land. Its work is kept.`,
    reconciliation: { workspace, prompt, intents, accepted, proposed, conflicts },
    options: [
      ...(task.agent ? [taskOption("resume", task.id, "Have its agent resolve it")] : []),
      ...(task.undoes ? [taskOption("resolve", task.id, "Have an agent resolve it")] : []),
      taskOption("land", task.id, "Check it and land it, after resolving it in that workspace"),
      taskOption("check", task.id, "Or only check it"),
    ],
  };
}

/** Only a task's own machine prepares a workspace for its conflict. The resolver does not need that workspace. */
function conflictedElsewhere(repo: Repo, task: Task, summary: TaskSummary): Conflicted {
  const { id, verdict, proposal, reconciliation } = task;
  const message = `${id} conflicts with ${describeIncoming(incomingOf(task))}, and its workspace is ${describeLocation(task, repo.team)}.`;
  const { workspace = "", prompt = message, intents, conflicts = [] } = reconciliation ?? {};
  const accepted = reconciliation?.accepted ?? (verdict?.kind === "conflict" ? verdict.accepted : "");
  return {
    outcome: "conflict",
    task: summary,
    message,
    reconciliation: { workspace, prompt, intents, accepted, proposed: proposal?.commit ?? "", conflicts },
    options: [
      taskOption("resolve", id, "Have an agent resolve it from here"),
      taskOption("land", id, "Or run this there, to resolve it by hand"),
    ],
  };
}

async function returned(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  task: Task,
  verdict: Verdict,
): Promise<TaskOutcome> {
  const { id } = task;
  const summary = await summarize(ctx.repo.store, task);
  const again = `Its work is kept. Land it with: ambit land ${id}`;
  switch (verdict.kind) {
    case "check-failed":
      return checkFailed(ctx, task, verdict.checks);
    case "target-red":
      return checkFailed(ctx, task, verdict.checks, verdict.tip);
    case "root-diverged": {
      const message = `${id} cannot land yet, and none of your files were changed. ${verdict.reason}`;
      return {
        outcome: "root-diverged",
        task: summary,
        paths: verdict.paths,
        message,
        options: [taskOption("land", id, "Then land it")],
      };
    }
    case "awaits-parent":
      return queuedBehindParents(ctx, task, summary);
    case "lease-lost":
      return leaseLost(ctx, id, await currentBlockers(ctx, task, task.scope, { kind: "retake" }));
    case "not-granted": {
      const scope = writeEntries(verdict.paths);
      const headline = `A rename on ${task.target} moves the work of ${id} to ${listSome(verdict.paths)}, which it could not be granted. Its work is kept.`;
      const found = await currentBlockers(ctx, task, scope, { kind: "holder" });
      return {
        ...(await refusal(ctx, headline, scope, found, [taskOption("land", id, "Land it once the paths are free")])),
        task: summary,
      };
    }
    case "error":
      return failure({ ...verdict, hints: [...verdict.hints, again] }, summary);
    case "conflict":
    case "withdrawn":
      return failure(
        { code: "stopped", message: `${id} was taken out of the queue, and did not land.`, hints: [again] },
        summary,
      );
  }
}

async function held(ctx: Context<"repo" | "settings" | "caller">, task: Task, id: string): Promise<TaskOutcome> {
  const stored = (await ctx.repo.store.get("cards", id)) as Card;
  const card = await summarizeCard(ctx, stored);
  const head = { task: await summarize(ctx.repo.store, task), card, options: card.actions };
  const { question } = stored;
  if (question.kind !== "scope-violation")
    return {
      ...head,
      outcome: "needs-person",
      message: [`${task.id} waits for a person (${id}).`, ...card.notes].join("\n"),
    };
  const cause =
    question.undeclared.length > 0
      ? `changed ${count(question.undeclared.length, "path")} that it did not declare`
      : task.outside.watched.length > 0
        ? "ran while a watched place changed"
        : "changed nothing in its workspace, while things changed outside it";
  const message = `${task.id} ${cause}. Nothing has landed, and all of its work is kept for a person's answer (${id}).`;
  return { ...head, outcome: "scope-violation", message, undeclared: question.undeclared, outside: task.outside.paths };
}

async function landed(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  task: Task,
  { commit, checks, notes }: Landing,
): Promise<TaskOutcome> {
  for (const note of notes) ctx.output.note(note);
  await noteLandedChildren(ctx, task);
  if (task.merged.length > 0) ctx.output.note(`Merged by rule: ${describeMerges(task.merged)}.`);
  for (const { id, notes } of await openCards(ctx, task.id))
    ctx.output.note(`${notes[0]} It is kept as ${id}: see \`ambit cards\`.`);
  const message = commit
    ? `Landed ${task.id} on ${task.target} as ${shortId(commit)}. ${describeChecks(checks)}`
    : `${task.target} already has all that ${task.id} changed, so no commit was needed.`;
  return {
    outcome: "landed",
    task: await summarize(ctx.repo.store, task),
    message,
    commit,
    checks,
    checked: wasChecked(checks),
    merged: task.merged,
    outside: task.outside.paths,
  };
}

function inReview(task: TaskSummary, { url, head, checks }: OpenPull): TaskOutcome {
  const { id } = task;
  return {
    outcome: "in-review",
    task,
    message: `${id} is in review: ${url}\n${describeChecks(checks)}`,
    commit: head,
    checks,
    checked: wasChecked(checks),
    options: [option("resume", ["resume", id, "MESSAGE"], "Add to the pull request")],
  };
}

export async function agentFailed(
  { repo, output }: Context<"repo" | "output">,
  task: Task,
  { code, signal, failure, resetsAt }: TurnEnd,
): Promise<TaskOutcome> {
  const { id } = task;
  const hasLanded = task.phase === "landed";
  if (hasLanded) output.note(`What it had landed before that stays on ${task.target}.`);
  const reset = resetsAt ? ` The limit is reset at ${describeTime(resetsAt)}.` : "";
  const saved = task.saved && taskRef(id, "work");
  return {
    outcome: "agent-failed",
    task: await summarize(repo.store, task),
    message: `The agent of ${id} ${failure?.replace(/\.$/, "")}.${reset} ${saved ? `Its work is saved under ${saved}.` : "It changed nothing in its workspace."}`,
    resetsAt: resetsAt ? new Date(resetsAt).toISOString() : undefined,
    exitCode: code,
    signal,
    outside: task.outside.paths,
    saved,
    log: task.turns > 0 ? turnLog(repo, id, task.turns) : undefined,
    options: [
      ...(hasLanded ? [] : [taskOption("resume", id, "Run the agent again")]),
      ...(saved ? [taskOption("land", id, "Land the work as it is")] : []),
      ...(hasLanded ? [] : [taskOption("release", id, "Release it")]),
    ],
  };
}

/** Returns a task's state as the outcome of the command that led to it. */
export async function report(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  task: Task,
): Promise<TaskOutcome> {
  const { id, phase, verdict, lastTurn, review, heldBy } = task;
  const summary = await summaryOf(ctx.repo.store, id);
  noteRefusals(ctx.output, task);
  if (phase === "landed") return landed(ctx, task, task.landings.at(-1) as Landing);
  if (phase === "released") return failure(endedError(task), summary);
  if (phase === "in-review") return inReview(summary, review);
  if (phase === "held") return held(ctx, task, heldBy);
  if (lastTurn?.failure && (phase === "working" || (phase === "reconciling" && !verdict)))
    return agentFailed(ctx, task, lastTurn);
  if (phase === "reconciling" && isElsewhere(task, ctx.repo.team)) return conflictedElsewhere(ctx.repo, task, summary);
  if (phase === "proposed" && waitsToBeHeard(task) && !task.stopped) {
    const isComing = task.turn ?? task.supervisor;
    const message = `${id} does not land yet, because its agent has a message to hear first.${isComing ? " It gets another turn for that." : ""}`;
    const options = isComing ? [] : [taskOption("resume", id, "Give it that turn")];
    return { outcome: "proposed", task: summary, message, outside: task.outside.paths, options };
  }
  if (task.reconciliation) return conflicted(ctx.repo, task, task.reconciliation);
  if (verdict) return returned(ctx, task, verdict);
  if (task.stopped)
    return failure(
      { code: "stopped", message: `${id} was stopped.`, hints: [`Continue with: ambit resume ${id}`] },
      summary,
    );
  if (task.claim === "lapsed") {
    const found = await currentBlockers(ctx, task, task.scope, { kind: "retake" });
    if (found.length > 0) return leaseLost(ctx, id, found);
  }
  if (phase === "working") {
    const options = [
      { name: "cd", command: `cd ${quote(summary.workspace ?? "")}`, description: "Work in its workspace" },
      taskOption("land", id, "Then land it"),
    ];
    return {
      outcome: "granted",
      task: summary,
      message: withClaimTrailer(
        ctx.repo.stateDir,
        `Granted ${id}, ${quoted(task.intent)}: ${describeScope(task.scope)}.`,
        id,
      ),
      options,
    };
  }
  if (task.land === "review") return proposedForReview(ctx, task, summary);
  const options = [taskOption("diff", id, "See what it changed"), taskOption("land", id, "Check it and land it")];
  return {
    outcome: "proposed",
    task: summary,
    message: `Proposed ${id}, which stayed within its scope. It is not checked yet.`,
    outside: task.outside.paths,
    options,
  };
}
