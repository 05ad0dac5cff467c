import { newId } from "../../base/ids.js";
import type { Git } from "../../git/git.js";
import { privateCommit } from "../../git/objects.js";
import type { Remote } from "../../git/remote.js";

/**
 * A push on another machine cannot be stopped, and could arrive after its move was abandoned. So in a team, each push
 * also updates this ref atomically. After a process has closed the fence, an earlier push can no longer succeed.
 */
export class Fence {
  readonly ref: string;
  private readonly git: Git;
  private readonly remote: Remote;

  constructor(git: Git, remote: Remote, branch: string) {
    this.git = git;
    this.remote = remote;
    this.ref = `refs/ambit/moves/${encodeURIComponent(branch)}`;
  }

  /**
   * Returns the commit that the push must expect at the fence's ref. Call this before recording the move in the
   * journal, so that a drainer that stalled cannot reopen the fence.
   */
  async open(from: string): Promise<string> {
    const key = await privateCommit(this.git, `${from}^{tree}`, [from], `Move ${newId("")}${newId("")}`);
    await this.set(key);
    return key;
  }

  async isOpenTo(key: string): Promise<boolean> {
    return (
      (await this.remote.withErrorContext(`read ${this.ref}`, () => this.remote.refs(this.ref))).get(this.ref) === key
    );
  }

  close(): Promise<void> {
    return this.set(undefined);
  }

  private set(key: string | undefined): Promise<void> {
    const set = () => this.remote.setRefs({ [this.ref]: key });
    // The first try fails if a concurrent push updates the ref first.
    return this.remote.withErrorContext(`write ${this.ref}`, () => set().catch(set));
  }
}
