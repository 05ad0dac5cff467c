// Has the forge's CI check one commit.

import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { hasCode } from "../../base/errors.js";
import { redact } from "../../base/redact.js";
import { pause } from "../../base/timing.js";
import { shortId } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Status, Wanted } from "../../forge/ci.js";
import type { Host } from "../../forge/open.js";
import type { Check, ForgeTarget } from "../check.js";
import { checkLog, defaultTimeoutMs, type Run, slowNoticeMs } from "../run.js";
import { hostOf, wantedBy } from "./access.js";
import { describeWait, noVerdict, timedOut } from "./errors.js";
import { branchOf, Staging } from "./staging.js";
import { describeStatus, explainFailure, newestOf, type Reading, readStatuses } from "./verdict.js";

/** How long the forge may be down, and how long CI may show no sign at all if the check has no `timeout`. */
const patienceMs = 5 * 60_000;
/** Some CI runs only once for a commit. If no second run shows in this time, the failure of the first stands. */
const secondRunMs = 2 * 60_000;
/** A forge needs a moment to learn of a pushed commit. */
const unknownCommitMs = 30_000;

type RunContext = Context<"repo" | "settings" | "output" | "signal">;

interface Wait {
  check: Check;
  began: number;
  timeoutMs: number;
  write(line: string): void;
}

type Ending = Extract<Reading, { kind: "passed" }> | { kind: "failed"; statuses: Status[]; remark?: string };

/** The forge checks of one suite. They share a staging branch, which is pushed only if a status is needed. */
export class CiRun {
  private readonly ctx: RunContext;
  private readonly target: ForgeTarget;
  private readonly commit: string;
  private readonly isBaseline: boolean;
  private readonly staging: Staging;
  private staged?: { ref: string; at: number; isAdopted: boolean };
  /** The commit's statuses before the push. Of these only a pass counts: the others may be from a cancelled run. */
  private before: Status[] = [];

  constructor(ctx: RunContext, target: ForgeTarget, commit: string, isBaseline: boolean) {
    this.ctx = ctx;
    this.target = target;
    this.commit = commit;
    this.isBaseline = isBaseline;
    this.staging = new Staging(ctx, target);
  }

  /** Throws if CI gives no verdict. */
  async run(check: Check, started: (log: string) => Promise<void>): Promise<Run> {
    const { name, command, timeoutMs = defaultTimeoutMs } = check;
    const log = checkLog(this.ctx.repo, name);
    mkdirSync(dirname(log), { recursive: true });
    const write = (line: string) => appendFileSync(log, `${redact(line)}\n`);
    write(`Reading the statuses of ${this.commit}.`);
    await started(log);
    const wait = { check, began: Date.now(), timeoutMs, write };
    const host = await hostOf(this.ctx, this.target);
    const wanted = await this.patiently(wait, () => wantedBy(host, this.target, check));
    const ending = await this.follow(host, wanted, wait);
    const ended = { name, command, commit: this.commit, durationMs: Date.now() - wait.began, log };
    if (ending.kind === "passed") return { check, result: { ...ended, status: "passed", output: "" } };
    const { text, whole } = await explainFailure(ending.statuses);
    write(whole);
    return { check, result: { ...ended, status: "failed", output: [text, ending.remark ?? []].flat().join("\n") } };
  }

  async close(): Promise<void> {
    if (this.staged) await this.staging.remove(this.staged.ref);
    this.staged = undefined;
  }

  /** A short outage of the forge must not waste a long run. */
  private async patiently<T>({ began, timeoutMs }: Wait, ask: () => Promise<T>): Promise<T> {
    for (const since = Date.now(); ; ) {
      this.ctx.signal.throwIfAborted();
      try {
        return await ask();
      } catch (error) {
        const waitedMs = Date.now() - since;
        const mayPass = hasCode(error, "rate-limited") || (hasCode(error, "forge-down") && waitedMs < patienceMs);
        if (!mayPass || Date.now() - began >= timeoutMs) throw error;
        await pause(delayAfter(waitedMs), this.ctx.signal);
      }
    }
  }

  private async statuses({ forge }: Host, wait: Wait): Promise<Status[]> {
    const found = await this.patiently(wait, () => forge.statuses(this.commit)).catch((error) => {
      const isNew = !this.staged || Date.now() - this.staged.at < Math.min(unknownCommitMs, wait.timeoutMs / 2);
      return isNew && hasCode(error, "not-on-forge", "forge-refused") ? [] : Promise.reject(error);
    });
    this.ctx.signal.throwIfAborted();
    return this.isBaseline ? newestOf(found) : found;
  }

  private async push(before: Status[], { write }: Wait): Promise<void> {
    await this.close();
    this.ctx.signal.throwIfAborted();
    this.before = before;
    this.staged = { ref: await this.staging.push(this.commit), at: Date.now(), isAdopted: false };
    write(`Pushed it to ${branchOf(this.staged.ref)}.`);
  }

  /** Makes sure that CI has been asked for whatever the commit's statuses do not say yet. */
  private async start(found: Status[], reading: Reading, wait: Wait): Promise<void> {
    if (this.staged) {
      if (this.staged.isAdopted && reading.kind === "no-verdict") await this.push(found, wait);
      return;
    }
    const ref = await this.staging.adopt(this.commit);
    if (ref) {
      this.staged = { ref, at: Date.now(), isAdopted: true };
      return wait.write(`Found its run on ${branchOf(ref)}.`);
    }
    // A failure of the target stands as the forge shows it, and the target's own run is waited for.
    const isUnderWay = reading.kind === "failed" || (reading.kind === "waiting" && reading.missing.length === 0);
    if (!(this.isBaseline && isUnderWay)) await this.push(found, wait);
  }

  private async follow(host: Host, wanted: Wanted[], wait: Wait): Promise<Ending> {
    const { check, began, timeoutMs, write } = wait;
    const logged = new Set<string>();
    for (let hasNoticed = false; ; ) {
      const found = await this.statuses(host, wait);
      for (const status of found.filter(({ id }) => !logged.has(id))) {
        logged.add(status.id);
        write(describeStatus(status));
      }
      const isNew = ({ id }: Status) => !this.before.some((earlier) => earlier.id === id);
      const read = () =>
        readStatuses(
          wanted,
          found.filter((status) => isNew(status) || ["passed", "pending"].includes(status.state)),
        );
      if (read().kind !== "passed") await this.start(found, read(), wait);
      const reading = read();
      const where = this.staged ? `${branchOf(this.staged.ref)} (${shortId(this.commit)})` : shortId(this.commit);
      if (reading.kind === "passed") return reading;
      if (reading.kind !== "waiting") {
        if (reading.kind === "failed") return { kind: "failed", statuses: reading.statuses };
        // The adopted run may be one that was cancelled. The next round starts another.
        if (this.staged?.isAdopted) continue;
        throw noVerdict(check, where, reading.statuses);
      }

      const waitedMs = Date.now() - began;
      const isSilent = this.staged !== undefined && !found.some(isNew);
      const stagedMs = Date.now() - (this.staged?.at ?? began);
      const earlier = readStatuses(wanted, this.before);
      if (earlier.kind === "failed" && isSilent && (stagedMs >= secondRunMs || waitedMs >= timeoutMs))
        return { kind: "failed", statuses: earlier.statuses, remark: "CI did not run again for this commit." };
      if (waitedMs >= timeoutMs) throw timedOut(check, where, timeoutMs, reading, found);
      if (check.timeoutMs === undefined && isSilent && stagedMs >= patienceMs)
        throw timedOut(check, where, patienceMs, reading, found);
      if (!hasNoticed && waitedMs >= Math.min(slowNoticeMs, timeoutMs / 2)) {
        hasNoticed = true;
        const text = `The check ${check.name} is still waiting for CI on ${where}: ${describeWait(reading)}.`;
        this.ctx.output.progress({ kind: "info", text });
      }
      await pause(delayAfter(waitedMs), this.ctx.signal);
    }
  }
}

function delayAfter(waitedMs: number): number {
  return Math.min(10_000, Math.max(1000, waitedMs / 20));
}
