import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Exit, Gated } from "../../base/spawn.js";
import { critical, pause } from "../../base/timing.js";
import type { Context } from "../../context/context.js";
import { Git } from "../../git/git.js";
import { branchTip, type Change, type Commit, changesBetween } from "../../git/objects.js";
import { type Checkout, checkoutOf, obstacles, overwrittenPaths, switchingWorktree } from "./checkout.js";
import { describeLeft, rememberLeft, withMoveRecord } from "./half-move.js";
import { followLateSwitch } from "./late-switch.js";
import { missingTarget } from "./missing-target.js";
import { type Originals, readOriginals, rollBack } from "./roll-back.js";
import type { Advance, Blocked, Journal, Target } from "./target.js";
import { findHindrance } from "./writable.js";

// read-tree refuses a file whose timestamp alone has changed, until the index is refreshed. No other failure is
// retried, because the second try would treat half-written files as the user's edits and hide the real cause.
const updateFiles = `said=$(git read-tree -m -u "$1" "$2" 2>&1); status=$?
case $said in
  *"not uptodate"*) git update-index -q --refresh; git read-tree -m -u "$1" "$2";;
  *) printf %s "$said" >&2; exit $status;;
esac`;

const maxLockRetries = 8;
const gitIsLocked = /\.lock': File exists|cannot lock references/;
const gitRefused = /not uptodate|would be (overwritten|removed)|resolve your current index/;

/** The shell reports a child that was killed as 128 plus the signal. */
function wasKilled({ code }: Exit): boolean {
  return code === null || code > 128;
}

/** A two-phase ref update. After `prepare`, no other process can move the branch. */
function refTransaction({ child, open }: Gated) {
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const errors = text(child.stderr);
  const send = async (commands: string, verb: string) => {
    // If git was killed before `open`, its output has already ended, and `replies` would wait forever.
    if (!child.stdout.readable) return false;
    child.stdin.write(`${commands}${verb}\n`);
    for (let reply = await replies.next(); !reply.done; reply = await replies.next())
      if (reply.value === `${verb}: ok`) return true;
    return false;
  };
  return {
    errors,
    prepare(ref: string, from: string, to: string) {
      open();
      return send(`start\nupdate ${ref} ${to} ${from}\n`, "prepare");
    },
    commit: () => send("", "commit"),
  };
}

export class LocalTarget implements Target {
  readonly watchEveryMs = 2000;
  private readonly ctx: Context<"repo" | "settings">;
  private readonly branch: string;

  constructor(ctx: Context<"repo" | "settings">, branch: string) {
    this.ctx = ctx;
    this.branch = branch;
  }

  async tip(): Promise<Commit> {
    const tip = await branchTip(this.ctx.repo.git, `refs/heads/${this.branch}`);
    if (tip) return tip;
    throw await missingTarget(this.ctx.repo.git, this.branch);
  }

  async advance(from: string, to: string, journal: Journal, changes?: Change[]): Promise<Advance> {
    for (let attempt = 0; ; attempt++) {
      const result = await this.attempt(from, to, journal, changes);
      // Editors and shell prompts often hold git's locks for a moment.
      if (result.kind !== "blocked" || !result.isLocked || attempt === maxLockRetries) return result;
      await pause(50 * 2 ** Math.min(attempt, 4));
    }
  }

  async finish(): Promise<Advance> {
    return { kind: "moved", notes: [] };
  }

  async obstacle(from: string, changes: Change[]): Promise<Blocked | undefined> {
    const checkout = await checkoutOf(this.ctx.repo.location, this.branch);
    const blocked = checkout && (await this.obstacleIn(checkout, changes));
    return blocked && (await this.tip()).commit === from ? blocked : undefined;
  }

  private async obstacleIn(checkout: Checkout, changes: Change[]): Promise<Blocked | undefined> {
    const { ctx, branch } = this;
    if (checkout.operation) {
      const reason = `${checkout.path} is in the middle of a ${checkout.operation} on ${branch}. Finish or abort it.`;
      return { kind: "blocked", paths: [], reason };
    }
    const hindrance = await findHindrance(ctx.repo, checkout, branch, changes);
    if (hindrance) return { kind: "blocked", ...hindrance };
    const paths = changes.length > 0 ? await overwrittenPaths(checkout, changes, ctx.settings.rules.ignoreCase) : [];
    const reason = `Your own files in ${checkout.path} would be overwritten by this work. Commit, move or remove them.`;
    return paths.length > 0 ? { kind: "blocked", paths, reason } : undefined;
  }

  private async attempt(from: string, to: string, journal: Journal, known?: Change[]): Promise<Advance> {
    const { ctx, branch } = this;
    const checkout = await checkoutOf(ctx.repo.location, branch);
    const changes = checkout ? (known ?? (await changesBetween(ctx.repo.git, from, to))) : [];
    const blocked = checkout && (await this.obstacleIn(checkout, changes));
    if (blocked) return (await this.tip()).commit === from ? blocked : { kind: "stale" };

    // Create both processes before the move is recorded, so that the next drainer can always stop them.
    const git = checkout ? new Git(checkout.path) : ctx.repo.git;
    const ref = await git.gated('git update-ref -m "ambit: land" --stdin', []);
    const files = checkout && (await git.gated(updateFiles, [from, to]));
    const processes = files ? [ref, files] : [ref];
    const part = { local: { from, checkout: checkout?.path }, processes: processes.map(({ id }) => id) };
    const move = async (): Promise<Advance> =>
      (await journal(part))
        ? this.swap(from, to, ref, files && { process: files, checkout: git.cwd, changes })
        : { kind: "stale" };
    let result: Advance;
    try {
      result = await critical(() => withMoveRecord(ctx.repo, branch, { ...part, to }, move));
    } finally {
      // When its input ends, git drops an uncommitted update and releases its locks.
      for (const { cancel, child } of processes) {
        cancel();
        child.stdin.end();
      }
      await Promise.all(processes.map(({ exit }) => exit));
    }
    // A killed git may have left its locks, so the move must stay open for recovery.
    if (result.kind !== "moved" && wasKilled(await ref.exit)) throw new Error(`The move of ${branch} was cut short.`);
    return result;
  }

  private async swap(
    from: string,
    to: string,
    ref: Gated,
    files?: { process: Gated; checkout: string; changes: Change[] },
  ): Promise<Advance> {
    const update = refTransaction(ref);
    if (!(await update.prepare(`refs/heads/${this.branch}`, from, to))) {
      if ((await this.tip()).commit !== from) return { kind: "stale" };
      const said = (await update.errors).trim();
      return {
        kind: "blocked",
        paths: [],
        reason: `Git could not move ${this.branch}: ${said}`,
        isLocked: gitIsLocked.test(said),
      };
    }
    const switching = files ? undefined : switchingWorktree(this.ctx.repo.location);
    if (switching) {
      const reason = `Git is switching branches in ${switching.path}. Wait until it has finished.`;
      return { kind: "blocked", paths: [], reason, isLocked: true };
    }
    // The user may have changed the checkout since it was read. From here on, git's locks prevent a branch switch.
    const checkout = await checkoutOf(this.ctx.repo.location, this.branch);
    if (checkout?.path !== files?.checkout || checkout?.operation) return { kind: "stale" };
    let originals: Originals | undefined;
    // Returns a sentence about what could not be put back, if anything.
    const undo = async (): Promise<string> => {
      const left = files ? await rollBack(files.checkout, files.changes, originals) : [];
      rememberLeft(this.ctx.repo, this.branch, { to, local: { from, checkout: files?.checkout } }, left);
      return files && left.length > 0 ? ` ${describeLeft(files.checkout, left)}` : "";
    };
    if (files) {
      if (obstacles(files.checkout, files.changes, this.ctx.settings.rules.ignoreCase).length > 0)
        return { kind: "stale" };
      const errors = text(files.process.child.stderr);
      originals = readOriginals(files.checkout, files.changes);
      files.process.open();
      const exit = await files.process.exit;
      if (wasKilled(exit)) throw new Error(`The update of ${files.checkout} was cut short.`);
      const said = (await errors).trim();
      // Git only warns of a file that it could not delete.
      if (exit.code !== 0 || /unable to unlink/.test(said)) {
        const isLocked = gitIsLocked.test(said);
        // Git refuses before it writes anything. After any other failure, some files may already be written.
        const left = isLocked || gitRefused.test(said) ? "" : await undo();
        const paths = files.changes.map(({ path }) => path).filter((path) => said.includes(`'${path}'`));
        return {
          kind: "blocked",
          paths,
          reason: `Git could not update ${files.checkout}: ${[...new Set(said.split("\n"))].join(" ")}${left}`,
          isLocked,
        };
      }
    }
    if (await update.commit())
      return files ? this.finish() : { kind: "moved", notes: await followLateSwitch(this.ctx, this.branch, from, to) };
    const said = (await update.errors).trim();
    if (wasKilled(await ref.exit) || (await this.tip()).commit !== from)
      throw new Error(`Git did not finish moving ${this.branch}: ${said}`);
    return { kind: "blocked", paths: [], reason: `Git could not move ${this.branch}: ${said}${await undo()}` };
  }
}
