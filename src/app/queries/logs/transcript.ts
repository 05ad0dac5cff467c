import { adapterOf } from "../../../agents/adapters.js";
import { turnLog } from "../../../agents/run.js";
import { formatDuration } from "../../../base/duration.js";
import { statOf } from "../../../base/files.js";
import { setupCheck } from "../../../checks/check.js";
import type { Context } from "../../../context/context.js";
import { taskFile } from "../../../context/repo.js";
import { describeQueueCheck } from "../../../model/describe/check.js";
import { describeEvent } from "../../../model/describe/task.js";
import type { Event } from "../../../model/events.js";
import type { CheckResult } from "../../../model/outcome.js";
import type { Agent } from "../../../model/task.js";
import { hookCheck } from "../../../model/task-parts/commit-message.js";
import { agentName } from "../../tasks/agent.js";
import { LogCursor, type Piece, plainText } from "./cursor.js";

/** The events that a reader of the conversation needs. `ambit log` has the rest. */
const toldEvents: Event["type"][] = [
  ...(["task.stopped", "task.paused", "task.followed", "task.returned", "task.landed", "task.released"] as const),
  ...(["claim.waiting", "claim.widened", "claim.not-widened", "claim.lapsed", "intent.handed-over"] as const),
  ...(["guard.denied", "repair.started", "conversation.lost", "proposal.checked", "review.submitted"] as const),
  ...(["task.scoped", "task.halted", "environment.lost", "turn.continued", "task.retargeted"] as const),
  ...(["attempt.ended", "card.blocked", "task.held", "turn.ended", "wish.made", "wish.ended"] as const),
];

function event(text: string): Piece[] {
  return text ? [{ kind: "event", text: plainText(text.replace(/^[a-z]/, (first) => first.toUpperCase())) }] : [];
}

function said(kind: "person" | "agent", text: string | undefined): Piece[] {
  return text ? [{ kind, text: plainText(text) }] : [];
}

/**
 * Puts a task's events and log files in one order. The lines of a log have no times, so an event that falls in a turn
 * has its exact place only if the turn is read while it runs.
 */
export class Transcript {
  private readonly ctx: Context<"repo" | "settings">;
  private readonly id: string;
  private readonly setup: LogCursor;
  /** The logs of set-ups and checks that have been begun, by file. */
  private readonly steps = new Map<string, LogCursor>();
  private readonly rounds = new Map<string, number>();
  /** The log of the turn that is running, or ran last. */
  private turn?: { file: string; cursor: LogCursor; hasAdapter: boolean };
  private turns = 0;
  private agent?: Agent;
  private resolver?: Agent;
  private workspace?: string;
  private hasSetUp = false;
  /** Whether the check that is running has been named. */
  private isAnnounced = false;
  /** The heading of the queue's last check. The queue may still name that as its step after it has ended. */
  private lastCheck?: string;

  constructor(ctx: Context<"repo" | "settings">, id: string) {
    this.ctx = ctx;
    this.id = id;
    this.setup = new LogCursor(taskFile(ctx.repo, id, "setup.log"));
  }

  /** Returns what an event adds, with the output that came before it. */
  add(next: Event): Piece[] {
    const told = toldEvents.includes(next.type) ? event(describeEvent(next)) : [];
    switch (next.type) {
      case "task.requested":
        this.agent = next.data.agent;
        return said("person", next.data.intent);
      case "task.resumed":
        this.agent = next.data.agent ?? this.agent;
        if (!next.data.message) return event("Resumed");
        return next.actor.kind === "agent"
          ? event(`Resumed by an agent: ${next.data.message}`)
          : said("person", next.data.message);
      case "message.sent":
        return said("person", next.data.text);
      case "card.retried":
        this.rounds.set(next.subject, (this.rounds.get(next.subject) ?? 1) + 1);
        return said("person", next.data.hint);
      case "card.assigned":
        this.resolver = next.data.agent;
        return [];
      case "workspace.assigned":
      case "reconciliation.prepared":
        this.workspace = next.type === "workspace.assigned" ? next.data.path : next.data.workspace;
        return this.readSetup(true);
      case "turn.started":
        this.turns++;
        return [
          ...this.beginTurn(turnLog(this.ctx.repo, this.id, this.turns), this.agent),
          ...event(`Turn ${this.turns}${this.agent ? `: ${agentName(this.agent)}` : ""}`),
        ];
      case "attempt.started": {
        const name = `r${this.rounds.get(next.subject) ?? 1}a${next.data.number}.log`;
        const before = this.beginTurn(taskFile(this.ctx.repo, next.subject, name), this.resolver ?? this.agent);
        return [...before, ...event(`Attempt ${next.data.number} to resolve the conflict (${next.subject})`)];
      }
      case "conversation.lost":
      case "turn.ended":
      case "attempt.ended":
        return [...this.endTurn(), ...told];
      case "check.started":
        this.isAnnounced = true;
        this.lastCheck = describeQueueCheck(next.data);
        return event(this.lastCheck);
      case "check.finished":
        return [...(this.turn?.cursor.read() ?? []), ...this.endCheck(next.data.result)];
      case "task.returned": {
        // A check's set-up and the commit-msg hook have no event of their own.
        const checks = "checks" in next.data ? next.data.checks : [];
        const silent = checks.filter(({ name }) => name === setupCheck || name === hookCheck);
        return [...silent.flatMap((check) => this.endCheck(check)), ...told];
      }
      case "task.held":
        return [...this.readOutput(), ...said("agent", next.data.question), ...told];
      case "scope.checked":
        return next.data.result === "pass" ? [] : event(describeEvent(next));
      default:
        return told.length > 0 ? [...this.readOutput(), ...told] : [];
    }
  }

  /** Returns what the set-up and the agent have printed since the last call. */
  readOutput(hasEnded = false): Piece[] {
    return [...this.readSetup(hasEnded), ...(this.turn?.cursor.read(hasEnded) ?? [])];
  }

  /** Returns what a set-up or a check that is running has printed since the last call. */
  readStep({ text, log }: { text: string; log: string }): Piece[] {
    if (log === taskFile(this.ctx.repo, this.id, "setup.log")) return [];
    const isNamed = this.isAnnounced || text.toLowerCase() === this.lastCheck?.toLowerCase();
    const head = this.steps.has(log) || isNamed ? [] : event(text);
    return [...head, ...this.stepCursor(log).read()];
  }

  private stepCursor(log: string): LogCursor {
    const cursor = this.steps.get(log) ?? new LogCursor(log);
    this.steps.set(log, cursor);
    return cursor;
  }

  private readSetup(hasEnded: boolean): Piece[] {
    const output = this.setup.read(hasEnded);
    const head = output.length > 0 && !this.hasSetUp ? event("Setting up") : [];
    this.hasSetUp ||= output.length > 0;
    return [...head, ...output];
  }

  private beginTurn(file: string, agent: Agent | undefined): Piece[] {
    const before = this.readOutput(true);
    const adapter = adapterOf(this.ctx.settings.config, agent?.name);
    this.turn = { file, cursor: new LogCursor(file, adapter, this.workspace), hasAdapter: adapter !== undefined };
    this.hasSetUp = false;
    return before;
  }

  private endTurn(): Piece[] {
    const { turn } = this;
    const rest = turn?.cursor.read(true) ?? [];
    this.turn = undefined;
    // A command that prints nothing has no log, but an agent CLI always prints.
    return turn?.hasAdapter && !statOf(turn.file)
      ? event("Its output is not on this machine, or gc has removed it")
      : rest;
  }

  private endCheck({ name, status, durationMs, log, output }: CheckResult): Piece[] {
    const head = this.isAnnounced || (log && this.steps.has(log)) ? [] : event(`Checking: ${name}`);
    this.isAnnounced = false;
    // The journal keeps the part that explains a failure, also when the log is gone.
    const excerpt: Piece[] = output ? [{ kind: "output", text: plainText(output) }] : [];
    const printed = log && statOf(log) ? this.stepCursor(log).read(true) : excerpt;
    const time = durationMs === undefined ? "" : ` after ${formatDuration(durationMs)}`;
    return [...head, ...printed, ...event(`The check ${name}: ${status.replace("-", " ")}${time}`)];
  }
}
