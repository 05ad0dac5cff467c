import { hasCode, UserError } from "../../base/errors.js";
import { setupCheck } from "../../checks/check.js";
import type { Judge } from "../../checks/judge.js";
import { firstDenied, plannedChecks } from "../../checks/plan.js";
import { type Layout, layOut } from "../../conflicts/worktree/layout.js";
import { setRefs } from "../../git/objects.js";
import { fetchPublished, publish } from "../../landing/proposals.js";
import { closedBecause } from "../../model/cards/card.js";
import {
  type AttemptStart,
  attemptBranch,
  attemptNote,
  type Block,
  maxAttempts,
  type Resolution,
} from "../../model/cards/resolution.js";
import type { Agent } from "../../model/task.js";
import { blockCard } from "../../store/cards.js";
import { conflictCard, type Lease } from "../cards/lease.js";
import type { Source } from "../cards/source.js";
import { type Judged, judgeAttempt } from "./attempt.js";
import { mergeJudge } from "./merge-checks.js";
import { resolverPrompt } from "./prompt.js";
import { requireOwnTurn } from "./take-turns.js";
import { resolverTurn, type Turn } from "./turn.js";

export type LoopResult =
  /** The card is resolved, closed or blocked, and has the details. */
  | { kind: "finished" }
  /** The sides merge cleanly. The card is still open. */
  | { kind: "clean" }
  | { kind: "no-agent" }
  | { kind: "outage"; turn: Turn }
  | { kind: "in-the-way"; paths: string[]; reason: string };

const finished: LoopResult = { kind: "finished" };

/** Works on one card. A round has at most five attempts, even if several workers take part. */
export class ResolverLoop {
  private readonly lease: Lease;
  private readonly source: Source;
  private readonly agent: Agent | undefined;
  /** The checks come from the incoming side, so each incoming commit gets its own judge. */
  private judging?: { incoming: string; judge: Judge };
  /** How the last attempt of this loop failed, if it failed at once. */
  private instantFailure?: string;

  constructor(lease: Lease, source: Source, agent: Agent | undefined) {
    this.lease = lease;
    this.source = source;
    this.agent = agent;
  }

  async run(): Promise<LoopResult> {
    await this.countAbandonedAttempt();
    for (;;) {
      this.lease.ctx.signal.throwIfAborted();
      const resolution = await this.lease.transact(async (_, card) => card.resolution);
      const ending = await (resolution.resolved ? this.deliver(resolution) : this.attempt(resolution));
      if (ending) return ending;
    }
  }

  /** An attempt whose worker died counts as used, so that repeated crashes cannot make the loop endless. */
  private async countAbandonedAttempt(): Promise<void> {
    const { id, ctx } = this.lease;
    const abandoned = await this.lease.transact(async (tx, { resolution: { running } }) => {
      if (!running) return undefined;
      const { number, head, incoming } = running;
      await tx.append(id, "attempt.ended", {
        attempt: { number, head, incoming, choices: [], failed: "agent", detail: "its worker died" },
      });
      return number;
    });
    if (abandoned) await setRefs(ctx.repo.git, { [`refs/heads/${attemptBranch(id, abandoned)}`]: undefined });
  }

  private async block(reason: Block["reason"], note: string, head?: string): Promise<LoopResult> {
    await this.lease.transact((tx, card) => blockCard(tx, card, { reason, note, head }));
    return finished;
  }

  private async voidAttempt(why: string, alsoPrevious?: boolean): Promise<undefined> {
    await this.lease.transact((tx) => tx.append(this.lease.id, "attempt.voided", { why, alsoPrevious }));
    return undefined;
  }

  /** Returns the id of the task or card under which the merge is published. */
  private async owner(): Promise<string> {
    const { subject } = (await conflictCard(this.lease.ctx.repo.store, this.lease.id)).question;
    return subject.kind === "task" ? subject.task : this.lease.id;
  }

  private async deliver({ resolved }: Resolution): Promise<LoopResult | undefined> {
    if (!resolved) return undefined;
    // The merge may have been made on another machine.
    if (!(await fetchPublished(this.lease.ctx, await this.owner(), resolved.commit)))
      return this.voidAttempt("its merge is not on the remote");
    if (resolved.unchecked) return this.block("not-checked", `not checked: ${resolved.unchecked}`);
    const delivery = await this.source.deliver(resolved);
    if (delivery.kind === "stale") return this.voidAttempt("the head moved");
    if (delivery.kind === "refused") return this.block("cannot-push", delivery.note);
    return delivery.kind === "delivered" ? finished : { ...delivery, kind: "in-the-way" };
  }

  private async attempt(resolution: Resolution): Promise<LoopResult | undefined> {
    const { lease, source, agent } = this;
    const { ctx, id } = lease;
    const parents = await source.read();
    if ("impossible" in parents) return this.block("cannot-merge", parents.impossible);
    if ("blocked" in parents) return this.block(parents.blocked.reason, parents.blocked.note, parents.blocked.head);
    if ("gone" in parents) {
      await lease.transact((tx) => tx.append(id, "card.closed", closedBecause(parents.gone)));
      return finished;
    }
    await lease.readGate((await conflictCard(ctx.repo.store, id)).question.subject, parents.incoming);
    const layout = await layOut(ctx, id, parents, source.exactBase);
    if (layout.conflicts.length + layout.merged.length === 0) return { kind: "clean" };
    if (resolution.attempts.length >= maxAttempts)
      return this.block("conflicts-unresolved", `conflicts unresolved after ${maxAttempts} attempts`);

    const start = { number: resolution.attempts.length + 1, head: parents.current, incoming: parents.incoming };
    const rulesHaveFailed = resolution.attempts.some(
      ({ head, incoming }) => head === start.head && incoming === start.incoming,
    );
    const needsAgent = layout.conflicts.length > 0 || rulesHaveFailed;
    const checks = await plannedChecks(ctx, parents.incoming);
    const setup = { name: setupCheck, command: ctx.settings.config.setup?.command ?? "" };
    const denial = firstDenied([setup, ...checks], ctx.settings.config.deny);
    if (denial)
      return this.block(
        "check-denied",
        `the rule "${denial.rule}" under [permissions] denies the check ${denial.check} (${denial.command})`,
      );
    if (needsAgent && !agent) return { kind: "no-agent" };
    if (needsAgent) await lease.transact((tx, card) => requireOwnTurn(ctx, tx, card));
    if (this.judging?.incoming !== parents.incoming)
      this.judging = { incoming: parents.incoming, judge: mergeJudge(lease, checks) };
    const { judge } = this.judging;
    await source.announce?.(start);
    await judge.runBaseline(parents.current);

    const turn =
      needsAgent && agent
        ? await resolverTurn(
            lease,
            agent,
            layout,
            start,
            resolution.round,
            await resolverPrompt(ctx.repo, source, layout, resolution, start.number),
          )
        : undefined;
    ctx.signal.throwIfAborted();
    // An attempt that breaks the rules has failed, even if there was also an outage.
    const brokeRules = turn !== undefined && turn.breaches.length > 0;
    if (turn?.isOutage && !brokeRules)
      return (await this.voidAttempt("the agent's service failed")) ?? { kind: "outage", turn };
    const previous = this.instantFailure;
    this.instantFailure = undefined;
    if (turn?.instantFailure !== undefined && turn.instantFailure === previous && !brokeRules)
      return (
        (await this.voidAttempt("the agent failed twice, at once and in the same way", true)) ?? {
          kind: "outage",
          turn,
        }
      );
    const instantFailure = brokeRules ? undefined : turn?.instantFailure;
    return this.record(layout, start, await judgeAttempt(ctx, layout, start, resolution, judge, turn), {
      brokeRules,
      instantFailure,
    });
  }

  private async record(
    layout: Layout,
    start: AttemptStart,
    judged: Judged,
    { brokeRules, instantFailure }: { brokeRules: boolean; instantFailure?: string },
  ): Promise<LoopResult | undefined> {
    const { lease, source } = this;
    const { ctx, id } = lease;
    // A short forge outage must not waste the turn. Delivery reads the head again.
    const now = await source
      .read()
      .catch((error) =>
        hasCode(error, "forge-down", "rate-limited", "remote-failed") ? layout : Promise.reject(error),
      );
    if (!brokeRules && (!("current" in now) || now.current !== start.head)) return this.voidAttempt("the head moved");
    if (judged.kind === "asked")
      return (
        (await this.voidAttempt("the agent asked a question")) ??
        this.block("question", `The resolver asks: ${judged.question}`)
      );

    let resolved: Resolution["resolved"];
    if (judged.kind === "passed") {
      const { tree, verdict, remarks } = judged;
      const commit = await source
        .commit(tree, layout)
        .then(async (made) => {
          // A task's source has already published the commit, and a local branch's merge stays local.
          if ((await conflictCard(ctx.repo.store, id)).question.subject.kind === "pull") await publish(ctx, id, made);
          return made;
        })
        .catch((error) => (error instanceof UserError ? error : Promise.reject(error)));
      // For example, signing failed. A retry would pay for another turn and then fail in the same way.
      if (commit instanceof UserError)
        return (await this.voidAttempt("no commit could be made")) ?? this.block("cannot-merge", commit.message);
      resolved = {
        ...start,
        commit,
        tree,
        checks: verdict.checks,
        unchecked: verdict.unchecked,
        remarks,
      };
      await setRefs(ctx.repo.git, { [`refs/ambit/${id}/resolved`]: resolved.commit });
    }
    await lease.transact((tx) => tx.append(id, "attempt.ended", { attempt: judged.attempt, resolved }));
    this.instantFailure = instantFailure;
    ctx.output.progress({ kind: "info", text: `${id}: ${attemptNote(judged.attempt)}` });
    return undefined;
  }
}
