import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { newId } from "../base/ids.js";
import { redact } from "../base/redact.js";
import { listSome } from "../base/words.js";
import { GitError } from "../git/git.js";
import { branchTip, type Commit, isAncestor, resolveCommit, setRefs } from "../git/objects.js";
import type { Project } from "../workspace/project.js";
import { LocalTarget } from "./local-target.js";
import type { Advance, Journal, Target } from "./target.js";

/** With `push = true` the remote's branch is the target, and the local one follows where it can. */
export class RemoteTarget implements Target {
  private readonly project: Project;
  private readonly branch: string;
  private readonly remote: string;

  constructor(project: Project, branch: string, remote: string) {
    this.project = project;
    this.branch = branch;
    this.remote = remote;
  }

  private unreachable(error: unknown, verb: string): unknown {
    if (!(error instanceof GitError)) return error;
    return new UserError("remote-failed", `Ambit could not ${verb} ${this.branch} at ${this.remote}: ${error.reason}`, [
      `Check that \`git fetch ${this.remote} ${this.branch}\` works with no prompt, then try again. No work is lost.`,
    ]);
  }

  /** Each fetch has a ref of its own, so that none waits for another, or fails on its lock. */
  async tip(): Promise<Commit> {
    const { git, config } = this.project;
    const ref = newId("refs/ambit/fetch/");
    const quietly = ["-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune", "--refmap="];
    const fetch = () =>
      git.run(["fetch", ...quietly, "--", this.remote, `+refs/heads/${this.branch}:${ref}`], {
        timeoutMs: config.gitTimeoutMs,
      });
    try {
      // A fetch reads every worktree's HEAD, and trips over one that is being added.
      await fetch().catch((error) =>
        error instanceof GitError && /worktrees\//.test(error.reason) ? fetch() : Promise.reject(error),
      );
    } catch (error) {
      throw this.unreachable(error, "fetch");
    }
    const tip = (await resolveCommit(git, ref)) as Commit;
    await setRefs(git, { [ref]: undefined, [lastFetched(this.remote, this.branch)]: tip.commit });
    return tip;
  }

  async advance(from: string, to: string, journal: Journal): Promise<Advance> {
    const { remote, branch, project } = this;
    if (!(await journal({ remote, processes: [] }))) return { kind: "stale" };
    // The lease refuses a branch that was rewound or deleted, which a plain push would put back.
    const args = [
      "push",
      "--porcelain",
      "--no-follow-tags",
      `--force-with-lease=refs/heads/${branch}:${from}`,
      "--",
      remote,
      `${to}:refs/heads/${branch}`,
    ];
    const push = await project.git
      .run(args, { exits: [0, 1], hooks: true, timeoutMs: project.config.gitTimeoutMs })
      .catch((error) => {
        if (error instanceof GitError) return { code: 1, stdout: "", stderr: error.reason };
        throw error;
      });
    if (push.code !== 0) {
      // Only the remote knows whether a push that broke off has arrived.
      const { commit } = await this.tip();
      if (commit === from) {
        const said = [
          ...push.stdout
            .split("\n")
            .filter((line) => line.startsWith("!"))
            .map((line) => line.split("\t")[2]),
          push.stderr.trim(),
        ];
        return {
          kind: "blocked",
          paths: [],
          reason: redact(`The push to ${branch} at ${remote} was rejected: ${said.join("\n")}`),
        };
      }
      if (!(await isAncestor(project.git, to, commit))) {
        return {
          kind: "stale",
          note: `Someone else pushed to ${remote}/${branch} during the checks, so the work was merged and checked again.`,
        };
      }
    }
    if (push.code === 0) await setRefs(project.git, { [lastFetched(remote, branch)]: to });
    return this.finish(to, journal);
  }

  async finish(to: string, journal: Journal): Promise<Advance> {
    const { remote, branch } = this;
    return { kind: "moved", notes: [`Pushed to ${remote}/${branch}.`, ...(await this.follow(to, journal))] };
  }

  private async follow(to: string, journal: Journal): Promise<string[]> {
    const { remote, branch, project } = this;
    const local = await branchTip(project.git, `refs/heads/${branch}`);
    if (!local || local.commit === to) return [];
    if (!(await isAncestor(project.git, local.commit, to))) {
      if (await isAncestor(project.git, to, local.commit)) return [];
      return [
        `Your own ${branch} has commits that ${remote} lacks. They were not pushed, and it was left alone. To catch up: git pull --rebase`,
      ];
    }
    const result = await new LocalTarget(project, branch).advance(local.commit, to, (part) =>
      journal({ ...part, remote }),
    );
    if (result.kind === "moved") return [];
    const why =
      result.kind === "stale"
        ? "it has just moved"
        : result.paths.length > 0
          ? `you have changed ${listSome(result.paths)}`
          : result.reason.replace(/\.$/, "");
    return [`Your own ${branch} was left behind, since ${why}. To catch up: git pull`];
  }
}

/** Keeps the remote's tip from `git gc`, and answers questions that must not wait for the network. */
export function lastFetched(remote: string, branch: string): string {
  return join("refs/ambit/remotes", encodeURIComponent(remote).replaceAll(".", "%2E"), branch);
}
