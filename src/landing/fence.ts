import { newId } from "../base/ids.js";
import type { Git } from "../git/git.js";
import { privateCommit } from "../git/objects.js";
import type { Remote } from "../git/remote.js";

/**
 * A push on another machine cannot be ended, and could arrive after its move was given up. So in a team each push
 * also swaps this ref, all or nothing, and whoever closes it first knows that the push will never arrive.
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

  /** Gives the commit that the push must expect. It comes before the journal, so a drainer that stalls reopens nothing. */
  async open(from: string): Promise<string> {
    const key = await privateCommit(this.git, `${from}^{tree}`, [from], `Move ${newId("")}${newId("")}`);
    await this.set(key);
    return key;
  }

  async isOpenTo(key: string): Promise<boolean> {
    return (await this.remote.asking(`read ${this.ref}`, () => this.remote.refs(this.ref))).get(this.ref) === key;
  }

  close(): Promise<void> {
    return this.set(undefined);
  }

  private set(key: string | undefined): Promise<void> {
    const set = () => this.remote.setRefs({ [this.ref]: key });
    // It fails if the push that it races gets there first.
    return this.remote.asking(`write ${this.ref}`, () => set().catch(set));
  }
}
