import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { adapterOf, adapters } from "../../agents/adapters.js";
import { dialectOf } from "../../agents/dialects.js";
import { type HookCall, readHookCall } from "../../agents/hooks/call.js";
import { fileOfEdit, pathIn } from "../../agents/hooks/paths.js";
import { carriesContext, type HookDecision } from "../../agents/hooks/reply.js";
import { isWithin } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import { writeGuardFile } from "../../context/guard-file.js";
import { listSlots } from "../../context/slots.js";
import { onTargetIfValid } from "../../landing/target-settings.js";
import { isCardId } from "../../model/cards/card.js";
import { describeNotice, describeScope, quoted } from "../../model/describe/task.js";
import type { Collision } from "../../model/grants.js";
import {
  activeWorkspace,
  draftTask,
  hasEnded,
  hasUnreadNotices,
  pendingHandOvers,
  type Task,
} from "../../model/task.js";
import { unheardMessages } from "../../model/task-parts/conversation.js";
import { labelsOf } from "../../model/violation.js";
import { renewClaim } from "../../store/claims.js";
import { blockersOf, describeBlockers } from "../claims/refusal.js";
import { changesOf, workspaceOf } from "../tasks/inspect.js";
import { takeNotices } from "../tasks/notices.js";
import { ambitCalls, whyPersonOnly } from "./ambit-commands.js";
import { type DeniedEdit, explainDeniedEdits, type FileEdits, judgeEdits } from "./edits.js";
import { guardResolver } from "./resolver.js";
import { tasksOfSession } from "./session.js";
import { hasLentPaths, whyNotNow } from "./shared-paths.js";

const maxGuardFileAgeMs = 60_000;

const howToClaim = `claim what you will change, with Ambit's claim tool or: ambit claim "INTENT" -w PATH. Then edit only in the workspace that it gives you, by absolute path.`;

/** Returns why a file outside the caller's workspaces may not be written, or undefined if it may. */
function outsideWorkspace(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  agent: string,
  tasks: Task[],
  file: string,
): string | undefined {
  const { checkout, location, home } = repo;
  const { actor } = caller;
  const isOurs = [checkout, location.commonDir, home, ...listSlots(location.commonDir).map(({ path }) => path)].some(
    (folder) => isWithin(folder, file),
  );
  // The user's own session may write anywhere else. Ambit's agents may write only to their CLI's state folders.
  const adapter = adapterOf(settings.config, tasks[0]?.agent?.name) ?? adapters.get(agent);
  const ownState = adapter?.stateFolders({ HOME: homedir(), ...process.env }) ?? [];
  if (!isOurs && (!actor.task || ownState.some((folder) => isWithin(folder, file)))) return undefined;
  const workspaces = tasks.flatMap((task) => activeWorkspace(task) ?? []);
  if (workspaces.length === 0)
    return `Ambit denied this edit: other agents share this repository, and you have claimed nothing. First ${howToClaim}`;
  const relativePath = pathIn(checkout, file);
  return `Ambit denied this edit: ${file} is outside your workspace. ${relativePath ? `Edit ${workspaces.at(-1)}/${relativePath} instead.` : `Write only in ${workspaces.join(" or ")}.`}`;
}

async function judge(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  agent: string,
  call: HookCall,
  tasks: Task[],
  lost: Map<string, Collision[]>,
): Promise<string | undefined> {
  const byFile = new Map<string, FileEdits["edits"]>();
  for (const edit of call.edits) {
    const file = fileOfEdit(call.cwd, edit);
    byFile.set(file, [...(byFile.get(file) ?? []), edit]);
  }
  const deniedEdits = new Map<Task, DeniedEdit[]>();
  for (const [file, edits] of byFile) {
    const task = tasks.find((candidate) => pathIn(activeWorkspace(candidate) ?? file, file));
    const slot = task && workspaceOf(ctx.repo, task);
    if (!task || !slot) {
      const why = outsideWorkspace(ctx, agent, tasks, file);
      if (why) return why;
      continue;
    }
    if (hasEnded(task))
      return `Ambit denied this edit: your task ${task.id} has ended (${task.phase}), and holds nothing.`;
    const found = lost.get(task.id) ?? [];
    if (found.length > 0) {
      return `Ambit denied this edit: the lease of ${task.id} expired, and another task now holds its paths. Your work is kept.\n${describeBlockers(found, await blockersOf(ctx, found))}`;
    }
    const gated = await onTargetIfValid(ctx, task.target);
    const path = pathIn(slot.path, file) as string;
    const notNow = await whyNotNow(gated, task, path);
    if (notNow) return notNow;
    const deniedEdit = await judgeEdits(gated, task, slot, { file, path, edits });
    if (deniedEdit) deniedEdits.set(task, [...(deniedEdits.get(task) ?? []), deniedEdit]);
  }
  const [[task, found] = []] = deniedEdits;
  if (!task || !found) return undefined;
  await ctx.repo.transact((tx) => tx.append(task.id, "guard.denied", { paths: labelsOf(found) }));
  return explainDeniedEdits(await onTargetIfValid(ctx, task.target), task, found);
}

async function reminder(ctx: Context<"repo" | "settings">, tasks: Task[]): Promise<string | undefined> {
  const lines: string[] = [];
  for (const task of tasks.filter(
    ({ phase, verdict }) => phase === "working" || phase === "reconciling" || verdict?.kind === "check-failed",
  )) {
    const finish =
      task.land === "review"
        ? `offer it for review, with Ambit's land tool or: ambit propose ${task.id}`
        : `land it, with Ambit's land tool or: ambit land ${task.id}`;
    const todo =
      (await changesOf(ctx, task)).length > 0
        ? `has work that has not landed. If it is done, ${finish}`
        : `has changed nothing, and blocks other tasks from its paths. If you are done with it: ambit release ${task.id}`;
    lines.push(`Your Ambit task ${task.id}, ${quoted(task.intent)}, ${todo}`);
  }
  return lines.join("\n") || undefined;
}

function greeting(tasks: Task[]): string {
  if (tasks.length === 0)
    return `Other agents share this repository through Ambit. Before you edit, ${howToClaim} When you are done, land it.`;
  return tasks
    .map(
      (task) =>
        `You hold the Ambit task ${task.id}, ${quoted(task.intent)}: ${describeScope(task.scope)}. Edit only in ${activeWorkspace(task)}.`,
    )
    .join("\n");
}

/** Lets the quick guard answer hook calls for a while, unless the task has notices that it must be told first. */
function enableQuickGuard(
  { repo, settings, caller }: Context<"repo" | "settings" | "caller">,
  id: string,
): Promise<void> {
  return repo.store.transact(caller.actor, async (tx) => {
    const task = await tx.task(id);
    const workspace = activeWorkspace(task);
    if (!workspace || task.claim !== "live" || hasUnreadNotices(task) || (task.turn && !task.guard)) return;
    if (hasLentPaths(task)) return;
    const validUntil = Date.now() + Math.min(maxGuardFileAgeMs, task.leaseMs / 4);
    writeGuardFile(repo.stateDir, id, { workspace, scope: task.scope, rules: settings.rules, validUntil });
  });
}

/** Decides one hook call. Every call renews the caller's leases. */
export async function guard(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  { agent, payload }: { agent: string; payload: unknown },
): Promise<HookDecision> {
  const call = readHookCall(agent, payload);
  const driven = ctx.caller.actor.task;
  if (driven === draftTask) return call.edits.length > 0 ? { deny: "You are only drafting. Change nothing." } : {};
  const calls = await ambitCalls(call.shell);
  if (driven && isCardId(driven)) {
    const reserved = call.event === "tool" ? whyPersonOnly(calls, { hasReview: false }) : undefined;
    return { deny: reserved ?? guardResolver(ctx.repo, call) };
  }
  const asksForClaim = call.mcp?.tool === "claim" || calls.some(([verb]) => verb === "claim" || verb === "renew");
  const found = driven
    ? [await ctx.repo.store.task(driven)]
    : await tasksOfSession(
        ctx.repo,
        agent,
        { ...call, asksForClaim },
        call.edits.map((edit) => fileOfEdit(call.cwd, edit)),
      );

  const lost = new Map<string, Collision[]>();
  const tasks = await ctx.repo.transact(async (tx) => {
    for (const task of found) {
      const { id, turn, guard: seen } = task;
      // A hook may come before the CLI's output. In an interactive turn, the user may begin another conversation.
      const namesConversation = !seen || (task.agent?.interactive && call.event === "prompt");
      if (turn && task.agent?.name === agent && namesConversation) {
        const conversation = { agent, id: call.session, workspace: activeWorkspace(task) as string };
        if (!isDeepStrictEqual(conversation, task.conversation))
          await tx.append(id, "conversation.started", conversation);
      }
      lost.set(id, await renewClaim(tx, id, ctx.settings.rules));
      if (turn && (!seen || (call.transcript && !seen.transcript)))
        await tx.append(id, "guard.called", { transcript: call.transcript });
    }
    return Promise.all(found.map(({ id }) => tx.task(id)));
  });

  const hasReview = tasks.some(({ land }) => land === "review");
  const deny =
    call.event === "tool"
      ? (whyPersonOnly(calls, { hasReview }) ?? (await judge(ctx, agent, call, tasks, lost)))
      : undefined;
  const mayBlockStop = call.event === "stop" && !call.stopActive && !driven;
  const context = call.event === "start" && !driven ? [greeting(tasks)] : [];
  const { interruptsForContext } = dialectOf(agent);
  // What a subagent is told does not reach the agent that has the task.
  const isHeard = !call.isSubagent && !(deny && interruptsForContext);
  if (isHeard && (deny || mayBlockStop || carriesContext(agent, call))) {
    // Only a notice that requires work justifies another turn, or an interruption.
    for (const task of tasks.filter(
      (it) => !(mayBlockStop || interruptsForContext) || pendingHandOvers(it).length + unheardMessages(it).length > 0,
    )) {
      context.push(...(await takeNotices(ctx.repo, task.id, true)).map((notice) => `Ambit: ${describeNotice(notice)}`));
    }
  }
  for (const { id, target } of tasks) await enableQuickGuard(await onTargetIfValid(ctx, target), id);
  if (mayBlockStop)
    return { keepGoing: [...context, await reminder(ctx, tasks)].filter(Boolean).join("\n") || undefined };
  return { deny, context: context.join("\n") || undefined };
}
