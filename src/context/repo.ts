import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import { Git } from "../git/git.js";
import { type Location, locate, mainWorktree } from "../git/repository.js";
import type { Actor } from "../model/outcome.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { dropGuardFile } from "./guard-file.js";
import { ambitHome } from "./home.js";
import { type Slot, slotAt } from "./slots.js";
import type { Team } from "./team.js";

/** A git repository and its store, for the length of one call. */
export interface Repo {
  location: Location;
  /** The user's own work tree, also when the caller runs in a workspace. */
  checkout: string;
  /** Git, run from `checkout`, so that no task's `.gitattributes` applies. */
  git: Git;
  /** Holds the store, logs and locks. */
  stateDir: string;
  /** Ambit's folder for all repositories, and this one's folder in it. */
  home: string;
  workspaces: string;
  store: Store;
  /** Set where the store is PostgreSQL. */
  team?: Team;
  /** Every event in it is recorded as the caller's. */
  transact<T>(work: (tx: Transaction) => Promise<T>): Promise<T>;
}

/** What stays open between calls. `here` is the workspace in which it was opened. */
export type OpenRepository = Omit<Repo, "transact"> & { here?: Slot };

export async function openRepository(cwd: string, { embedded = false } = {}): Promise<OpenRepository> {
  // The store is loaded while git answers.
  const [location, { openEmbedded, openStore }] = await Promise.all([locate(cwd), import("./team.js")]);
  const here = slotAt({ path: location.top, gitDir: location.gitDir });
  const candidates = here ? [here.checkout, mainWorktree(location)?.path] : [location.top];
  const checkout = candidates.find((path) => path && statOf(join(path, ".git")));
  if (!checkout) {
    throw new UserError("no-checkout", "The checkout that this workspace came from is gone.", [
      "Run Ambit from a checkout of the repository.",
    ]);
  }
  const stateDir = join(location.commonDir, "ambit");
  mkdirSync(stateDir, { recursive: true });
  const [home, git] = [ambitHome(), new Git(checkout)];
  const name = basename(mainWorktree(location)?.path ?? location.commonDir).replace(/[^\w.-]/g, "-");
  const fingerprint = shortHash(location.commonDir).toString(16).padStart(8, "0");
  return {
    location,
    checkout,
    git,
    here,
    stateDir,
    home,
    workspaces: join(home, `${name}-${fingerprint}`),
    ...(await (embedded ? openEmbedded : openStore)({ location, git, stateDir })),
  };
}

/** With `patience`, the call waits through an outage of the store. */
export function repoFor(open: OpenRepository, actor: Actor, patience?: Parameters<Store["waitingOnOutage"]>[0]): Repo {
  const { location, checkout, git, stateDir, home, workspaces, team } = open;
  const store = patience ? open.store.waitingOnOutage(patience) : open.store;
  const transact: Repo["transact"] = (work) =>
    store.transact(actor, async (tx) => {
      const result = await work(tx);
      for (const task of tx.changed) dropGuardFile(stateDir, task);
      return result;
    });
  return { location, checkout, git, stateDir, home, workspaces, store, team, transact };
}

/** A task's logs and scratch files. */
export function taskFile({ stateDir }: Repo, task: string, name: string): string {
  return join(stateDir, "tasks", task, name);
}
