// The branches on which the forge's CI checks candidates. Each run has one, for as long as it lasts.

import { createHash } from "node:crypto";
import { hasCode } from "../../base/errors.js";
import { newId } from "../../base/ids.js";
import { firstHostName } from "../../base/platform/machine.js";
import type { Context } from "../../context/context.js";
import { Remote } from "../../git/remote.js";
import type { ForgeTarget } from "../check.js";

export const stagingPrefix = "ambit/staging";

/** No check may take longer, so nobody can still be waiting for a branch of this age. */
const abandonedAfterMs = 8 * 86_400_000;

/** The refs that runs in this process are waiting for. */
const inUse = new Set<string>();

export class Staging {
  private readonly ctx: Context<"repo" | "settings" | "output">;
  private readonly remote: Remote;
  private readonly folder: string;
  /** Clones that share no store have a queue each, and must leave each other's branches alone. */
  private readonly owner: string;

  constructor(ctx: Context<"repo" | "settings" | "output">, { branch, remote }: ForgeTarget) {
    const { git, team, location } = ctx.repo;
    this.ctx = ctx;
    // The user's own credentials, as for the landing. On GitHub, a push with a workflow's token would start no CI.
    this.remote = new Remote(git, remote, ctx.settings.config.gitTimeoutMs);
    this.folder = `refs/heads/${stagingPrefix}/${branch}/`;
    const clone = createHash("sha256").update(`${firstHostName()}\0${location.commonDir}`).digest("hex");
    this.owner = team ? "team" : clone.slice(0, 6);
  }

  /** The branches that no run in this process has. */
  private async idle(): Promise<{ ref: string; commit: string; isOwn: boolean; madeAt: number }[]> {
    const { remote, folder } = this;
    const wasInUse = new Set(inUse);
    const refs = await remote.withErrorContext("list the staging branches", () => remote.refs(`${folder}*`));
    return [...refs].flatMap(([ref, commit]) => {
      const [, owner, time] = (ref.startsWith(folder) && /^(\w+)-(\w+)-\w+$/.exec(ref.slice(folder.length))) || [];
      if (!time || inUse.has(ref) || wasInUse.has(ref)) return [];
      return { ref, commit, isOwn: owner === this.owner, madeAt: Number.parseInt(time, 36) * 1000 };
    });
  }

  /** Takes over the branch that an earlier drainer left at this commit, if there is one. */
  async adopt(commit: string): Promise<string | undefined> {
    const { ref } = (await this.idle()).find((it) => it.isOwn && it.commit === commit && !inUse.has(it.ref)) ?? {};
    if (ref) inUse.add(ref);
    return ref;
  }

  /** Fetches the branches that an earlier drainer left, and returns their commits. */
  async fetchLeft(): Promise<string[]> {
    const { remote } = this;
    const left = (await this.idle()).filter(({ isOwn }) => isOwn);
    if (left.length > 0)
      await remote.withErrorContext("fetch the staging branches", () => remote.fetch(left.map(({ ref }) => ref)));
    return left.map(({ commit }) => commit);
  }

  /** Pushes a commit to a new branch. The user's `pre-push` hook runs, because CI needs the LFS files. */
  async push(commit: string): Promise<string> {
    const { remote } = this;
    const ref = `${this.folder}${this.owner}-${Math.floor(Date.now() / 1000).toString(36)}-${newId("", 4)}`;
    inUse.add(ref);
    try {
      await remote.withErrorContext(`push the staging branch ${branchOf(ref)}`, () =>
        remote.setRefs({ [ref]: commit }, { hooks: true }),
      );
      return ref;
    } catch (error) {
      // An interrupted push may have arrived.
      await this.delete([ref]).catch(() => {});
      inUse.delete(ref);
      throw error;
    }
  }

  private delete(refs: string[]): Promise<void> {
    const { remote } = this;
    return remote.withErrorContext(`remove ${refs.map(branchOf).join(", ")}`, () =>
      remote.setRefs(Object.fromEntries(refs.map((ref) => [ref, undefined]))),
    );
  }

  /** A branch that cannot be removed changes no verdict. */
  async remove(ref: string): Promise<void> {
    await this.delete([ref])
      .catch((error) => (hasCode(error) ? this.ctx.output.note(error.message) : Promise.reject(error)))
      .finally(() => inUse.delete(ref));
  }

  /** Removes what killed drainers left, and returns the names. No other process may be draining this queue. */
  async sweep(dryRun = false): Promise<string[]> {
    const left = (await this.idle()).filter(({ isOwn, madeAt }) => isOwn || madeAt < Date.now() - abandonedAfterMs);
    const refs = left.map(({ ref }) => ref);
    if (!dryRun) await this.delete(refs);
    return refs.map(branchOf);
  }
}

export function branchOf(ref: string): string {
  return ref.slice("refs/heads/".length);
}
