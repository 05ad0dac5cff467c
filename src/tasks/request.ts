import { parseDuration } from "../base/duration.js";
import { redact } from "../base/redact.js";
import { listSome } from "../base/words.js";
import { requireIdentity } from "../git/repository.js";
import { describeScope, quoted } from "../model/describe.js";
import type { Option, TaskOutcome } from "../model/outcome.js";
import type { RunRequest } from "../model/requests.js";
import type { Agent, TaskRequest } from "../model/task.js";
import { describeRegion } from "../scope/describe.js";
import type { Scope } from "../scope/region.js";
import type { Project } from "../workspace/project.js";
import { workspacesFolder } from "../workspace/worktree.js";
import { agentName, chooseAgent, withoutSecrets } from "./agent.js";
import { canTakeHandOver, type Decision, decide, type WayOut } from "./decide.js";
import { option, scopeFlags } from "./options.js";
import { refusal } from "./refusal.js";
import { readScope } from "./scopes.js";
import { requireBranch, targetName } from "./target.js";

export const defaultLeaseMs = 30 * 60_000;

type Verb = "run" | "claim";

function wayOutOf({ split, wait, handOver, escalate }: RunRequest): WayOut | undefined {
  if (split) return "split";
  if (wait) return "wait";
  if (handOver) return "hand-over";
  return escalate ? "escalate" : undefined;
}

/** The same request again, once for each way out that would work. */
function waysOut(verb: Verb, request: RunRequest, { found, free }: Extract<Decision, { kind: "refused" }>): Option[] {
  const settings = (["lease", "target", "land", "agent"] as const).flatMap((key) =>
    request[key] ? [`--${key}`, request[key]] : [],
  );
  // A leading dash would be read as a flag.
  const intent = request.intent.replace(/^-/, " -");
  const again = (wayOut: WayOut, description: string) =>
    option(
      wayOut,
      [
        verb,
        intent,
        ...scopeFlags(request),
        ...settings,
        `--${wayOut}`,
        ...(request.command?.length ? ["--", ...request.command] : []),
      ],
      description,
    );
  return [
    ...(free.length > 0 ? [again("split", `Start now on what is free (${describeScope(free)})`)] : []),
    again("wait", "Start by itself when the paths are free, on top of their work"),
    ...(canTakeHandOver(found) ? [again("hand-over", `Have ${found[0]?.task.id} do this too`)] : []),
    again("escalate", "Let a person choose between the two"),
  ];
}

function leftOutBySplit(wanted: Scope, granted: Scope): string[] {
  const parts = wanted.flatMap((entry) => {
    const kept = granted.find(({ pattern, mode }) => pattern === entry.pattern && mode === entry.mode);
    return kept ? (kept.except ?? []).slice(entry.except?.length ?? 0) : [entry];
  });
  return [...new Set(parts.map(describeRegion))];
}

export function taskRequest(
  project: Project,
  request: Pick<RunRequest, "intent" | "land" | "lease">,
  target: string,
  scope: Scope,
  agent?: Agent,
): TaskRequest {
  const { actor, config } = project;
  workspacesFolder(project);
  const stored = agent && withoutSecrets(agent);
  const asker = actor.task ? `the agent of ${actor.task}` : actor.name;
  return {
    intent: redact(request.intent),
    holder: stored ? `${asker} with ${agentName(stored)}` : asker,
    target,
    scope,
    land: request.land ?? config.land,
    leaseMs: parseDuration(request.lease ?? "") ?? defaultLeaseMs,
    agent: stored,
  };
}

/** Everything that can be wrong with a request is found here, before anything is claimed. */
async function validate(project: Project, request: RunRequest, agent: Agent | undefined): Promise<TaskRequest> {
  const target = await targetName(project, request.target);
  const [scope] = await Promise.all([
    readScope(project, target, request),
    requireBranch(project, target),
    requireIdentity(project.git, project.location.settings),
  ]);
  return taskRequest(project, request, target, scope, agent);
}

/** `run` and `claim`. No workspace is made and no process started before the claim is granted. */
export async function requestTask(project: Project, verb: Verb, request: RunRequest): Promise<TaskOutcome> {
  const agent = verb === "run" ? chooseAgent(project, request) : undefined;
  const wanted = await validate(project, request, agent);
  const wayOut = wayOutOf(request);
  const decision = await project.transact((tx) => decide(tx, wanted, project.rules, wayOut));

  if (decision.kind === "refused") {
    if (wayOut === "hand-over" && canTakeHandOver(decision.found)) {
      const { handOver } = await import("./hand-over.js");
      return (await handOver(project, wanted, decision.found)) ?? requestTask(project, verb, request);
    }
    const headline = `Not granted${agent ? ", and no agent was started" : ""}.${decision.free.length > 0 ? "" : " No part of the scope is free to split off."}`;
    return refusal(project, headline, wanted.scope, decision.found, waysOut(verb, request, decision));
  }

  for (const { task, path } of decision.writers)
    project.note(`${task.id} is writing ${path}, which this task reads: ${quoted(task.intent)}`);
  const leftOut = wayOut === "split" ? leftOutBySplit(wanted.scope, decision.scope) : [];
  const split = leftOut.length > 0 ? `Left out, since other tasks have it: ${listSome(leftOut, 20)}.` : undefined;
  if (split) project.note(split);

  const { drive } = await import("./driver.js");
  const outcome = await drive(project, decision.id, { intent: request.intent, agent, message: split });
  return split ? { ...outcome, ...{ leftOut } } : outcome;
}
