import { join } from "node:path";
import { newId } from "../../base/ids.js";
import { redact } from "../../base/redact.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { GitError, helperWasKilled } from "../../git/git.js";
import { branchTip, type Commit, isAncestor, resolveCommit, setRefs } from "../../git/objects.js";
import { removeIfStale } from "../../git/ref-locks.js";
import { dropFetched, Remote } from "../../git/remote.js";
import { Fence } from "./fence.js";
import { LocalTarget } from "./local-target.js";
import type { Advance, Journal, Target } from "./target.js";

class NotJournalled extends Error {}

type PushFailure = Pick<GitError, "reason" | "killed">;

/** With `push = true` or in a team, the target is the remote's branch. The local branch follows it when possible. */
export class RemoteTarget implements Target {
  readonly watchEveryMs = 60_000;
  private readonly ctx: Context<"repo" | "settings">;
  private readonly branch: string;
  private readonly remote: Remote;
  private readonly fence?: Fence;

  constructor(ctx: Context<"repo" | "settings">, branch: string, remote: string) {
    this.ctx = ctx;
    this.branch = branch;
    this.remote = new Remote(ctx.repo.git, remote, ctx.settings.config.gitTimeoutMs);
    this.fence = ctx.repo.team && new Fence(ctx.repo.git, this.remote, branch);
  }

  /** Each fetch uses its own ref, so that concurrent fetches do not compete for a lock. */
  async tip(): Promise<Commit> {
    const { remote, branch, ctx } = this;
    const ref = newId("refs/ambit/fetch/");
    await remote.withErrorContext(`fetch ${branch}`, () => remote.fetch([`+refs/heads/${branch}:${ref}`]));
    const tip = (await resolveCommit(ctx.repo.git, ref)) as Commit;
    const { commonDir } = ctx.repo.location;
    await setRefs(ctx.repo.git, { [lastFetched(remote.name, branch)]: tip.commit });
    await dropFetched(ctx.repo.git, commonDir, [ref]);
    // A push killed at its very end leaves this lock, which makes the user's pulls fail. The ref is only a copy.
    removeIfStale(join(commonDir, "refs", "remotes", remote.name, `${branch}.lock`));
    return tip;
  }

  /** Returns the tip, after making sure that no push in progress can still change it. */
  async finalTip(): Promise<Commit> {
    await this.fence?.close();
    return this.tip();
  }

  /** Returns the reason if the push fails. The push is recorded first, so that the next drainer can stop it. */
  private async push(
    from: string,
    to: string,
    key: string | undefined,
    journal: Journal,
  ): Promise<PushFailure | undefined> {
    const { remote, branch, fence } = this;
    // `--force-with-lease` refuses a branch that was rewound or deleted, which a plain push would restore.
    const leases = [[`refs/heads/${branch}`, from], ...(fence ? [[fence.ref, key]] : [])];
    try {
      const { code, stdout, stderr } = await remote.push(
        [...(fence ? ["--atomic"] : []), ...leases.map(([ref, expected]) => `--force-with-lease=${ref}:${expected}`)],
        leases.map(([ref]) => `${to}:${ref}`),
        {
          exits: [0, 1],
          hooks: true,
          async beforeStart(process) {
            if (!(await journal({ remote: remote.name, processes: [process] }))) throw new NotJournalled();
          },
        },
      );
      const refusals = stdout.split("\n").flatMap((line) => (line.startsWith("!") ? line.split("\t")[2] : []));
      const reason = [...new Set(refusals), stderr.trim()].join("\n");
      return code === 0 ? undefined : { reason, killed: helperWasKilled(stderr) };
    } catch (error) {
      if (error instanceof GitError) return error;
      throw error;
    }
  }

  async advance(from: string, to: string, journal: Journal): Promise<Advance> {
    const { remote, branch, ctx, fence } = this;
    const key = await fence?.open(from);
    let failure: PushFailure | undefined;
    try {
      failure = await this.push(from, to, key, journal);
    } catch (error) {
      if (error instanceof NotJournalled) return { kind: "stale" };
      throw error;
    }
    if (failure === undefined) {
      await setRefs(ctx.repo.git, { [lastFetched(remote.name, branch)]: to });
      return this.finish(to, journal);
    }
    const wasFencedOut = key !== undefined && !(await fence?.isOpenTo(key));
    // Only the remote knows whether an interrupted push arrived.
    const { commit } = await this.finalTip();
    if (await isAncestor(ctx.repo.git, to, commit)) return this.finish(to, journal);
    if (commit !== from) {
      return {
        kind: "stale",
        note: `Someone else pushed to ${remote.name}/${branch} during the checks, so the work was merged and checked again.`,
      };
    }
    if (wasFencedOut) return { kind: "stale" };
    if (failure.killed) throw new Error(`The push to ${branch} at ${remote.name} was cut short.`);
    return {
      kind: "blocked",
      paths: [],
      reason: redact(`The push to ${branch} at ${remote.name} was rejected: ${failure.reason}`),
    };
  }

  async finish(to: string, journal: Journal): Promise<Advance> {
    const notes = await this.follow(to, journal);
    // In a team, omit the notes about this checkout: other readers of the landing have their own checkouts.
    return {
      kind: "moved",
      notes: [`Pushed to ${this.remote.name}/${this.branch}.`, ...(this.ctx.repo.team ? [] : notes)],
    };
  }

  /** Updates the local branch to a commit of the remote branch. Returns notes for the user if that is not possible. */
  async follow(to: string, journal: Journal): Promise<string[]> {
    const { branch, ctx } = this;
    const remote = this.remote.name;
    const local = await branchTip(ctx.repo.git, `refs/heads/${branch}`);
    if (!local || local.commit === to) return [];
    if (!(await isAncestor(ctx.repo.git, local.commit, to))) {
      if (await isAncestor(ctx.repo.git, to, local.commit)) return [];
      return [
        `Your own ${branch} has commits that ${remote} lacks. They were not pushed, and the branch was not changed. To catch up: git pull --rebase`,
      ];
    }
    const result = await new LocalTarget(ctx, branch).advance(local.commit, to, (part) => journal({ ...part, remote }));
    if (result.kind === "moved") return [];
    const why =
      result.kind === "stale"
        ? ", since it has just moved."
        : result.paths.length > 0
          ? `, since you have changed ${listSome(result.paths)}.`
          : `. ${result.reason}`;
    return [`Your own ${branch} was not updated${why} To catch up: git pull`];
  }
}

/** The ref for the remote's last known tip. It protects that commit from `git gc`, and can be read offline. */
export function lastFetched(remote: string, branch: string): string {
  return join("refs/ambit/remotes", encodeURIComponent(remote).replaceAll(".", "%2E"), branch);
}
