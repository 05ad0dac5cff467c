import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { UserError } from "../base/errors.js";
import type { Exit, Gated } from "../base/spawn.js";
import { critical, pause } from "../base/timing.js";
import type { Project } from "../context/project.js";
import { Git } from "../git/git.js";
import { branchTip, type Change, type Commit, changesBetween } from "../git/objects.js";
import { checkoutOf, obstacles, pathsInTheWay } from "./checkout.js";
import { noting, rollBack } from "./half-move.js";
import type { Advance, Journal, Target } from "./target.js";

// A file whose time alone has changed makes read-tree refuse, until the index is refreshed. No other failure is
// tried again, since the second try would take half-written files for the user's, and hide the cause.
const updateFiles = `said=$(git read-tree -m -u "$1" "$2" 2>&1); status=$?
case $said in
  *"not uptodate"*) git update-index -q --refresh; git read-tree -m -u "$1" "$2";;
  *) printf %s "$said" >&2; exit $status;;
esac`;

const lockRetries = 8;
const gitIsLocked = /\.lock': File exists/;
const gitRefused = /not uptodate|would be (overwritten|removed)|resolve your current index/;

/** The shell reports a child that was killed as 128 plus the signal. */
function wasKilled({ code }: Exit): boolean {
  return code === null || code > 128;
}

/** A ref update that can be held open: from `prepare` on, nobody else can move the branch. */
function refTransaction({ child, open }: Gated) {
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const errors = text(child.stderr);
  const send = async (commands: string, verb: string) => {
    // If git was killed at the gate, its output has ended unseen, and `replies` would wait for ever.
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
  private readonly project: Project;
  private readonly branch: string;

  constructor(project: Project, branch: string) {
    this.project = project;
    this.branch = branch;
  }

  async tip(): Promise<Commit> {
    const tip = await branchTip(this.project.git, `refs/heads/${this.branch}`);
    if (tip) return tip;
    throw new UserError("no-target", `There is no branch ${this.branch} to land on.`, [
      "Create it, or name another with --target.",
    ]);
  }

  async advance(from: string, to: string, journal: Journal): Promise<Advance> {
    for (let attempt = 0; ; attempt++) {
      const result = await this.attempt(from, to, journal);
      // Editors and shell prompts take git's locks all the time, for a moment.
      if (result.kind !== "blocked" || !result.isLocked || attempt === lockRetries) return result;
      await pause(50 * 2 ** Math.min(attempt, 4));
    }
  }

  async finish(): Promise<Advance> {
    return { kind: "moved", notes: [] };
  }

  private async attempt(from: string, to: string, journal: Journal): Promise<Advance> {
    const { project, branch } = this;
    const checkout = await checkoutOf(project.location, branch);
    if (checkout?.operation) {
      return {
        kind: "blocked",
        paths: [],
        reason: `${checkout.path} is in the middle of a ${checkout.operation} on ${branch}. Finish or abort it.`,
      };
    }
    const changes = checkout ? await changesBetween(project.git, from, to) : [];
    const paths =
      checkout && changes.length > 0 ? await pathsInTheWay(checkout, changes, project.rules.ignoreCase) : [];
    if (paths.length > 0) {
      if ((await this.tip()).commit !== from) return { kind: "stale" };
      return {
        kind: "blocked",
        paths,
        reason: `Your own files in ${checkout?.path} lie where this work would be written. Commit, move or remove them.`,
      };
    }

    // Both processes exist before the move is journalled, so that a successor can end them, begun or not.
    const git = checkout ? new Git(checkout.path) : project.git;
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
      result = await critical(() => noting(project, branch, { ...part, to }, move));
    } finally {
      // The end of its input makes git drop an update that was not committed, and its locks with it.
      for (const { cancel, child } of processes) {
        cancel();
        child.stdin.end();
      }
      await Promise.all(processes.map(({ exit }) => exit));
    }
    // It may have left its locks, so the move must stay open for recovery.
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
    // The user may have gone on since we looked. From here on, git's locks keep them from switching branches.
    const checkout = await checkoutOf(this.project.location, this.branch);
    if (checkout?.path !== files?.checkout || checkout?.operation) return { kind: "stale" };
    if (files) {
      if (obstacles(files.checkout, files.changes, this.project.rules.ignoreCase).length > 0) return { kind: "stale" };
      const errors = text(files.process.child.stderr);
      files.process.open();
      const exit = await files.process.exit;
      if (wasKilled(exit)) throw new Error(`The update of ${files.checkout} was cut short.`);
      if (exit.code !== 0) {
        const said = (await errors).trim();
        const isLocked = gitIsLocked.test(said);
        // A refusal comes before any write. Anything else may have stopped half-way.
        if (!isLocked && !gitRefused.test(said)) await rollBack(files.checkout, files.changes);
        const paths = files.changes.map(({ path }) => path).filter((path) => said.includes(`'${path}'`));
        return {
          kind: "blocked",
          paths,
          reason: `Git could not update ${files.checkout}: ${[...new Set(said.split("\n"))].join(" ")}`,
          isLocked,
        };
      }
    }
    if (!(await update.commit())) throw new Error(`Git did not finish moving ${this.branch}: ${await update.errors}`);
    return this.finish();
  }
}
