import { mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../base/errors.js";
import { statOf } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import { Git } from "../git/git.js";
import { type Location, linkedWorktrees, locate, mainWorktree } from "../git/repository.js";
import type { Actor } from "../model/outcome.js";
import type { Task } from "../model/task.js";
import type { Store } from "../store/store.js";
import type { Transaction } from "../store/transaction.js";
import { dropGuardFile } from "./guard-file.js";
import { ambitHome } from "./home.js";
import { mendSlot, type Slot, slotAt } from "./slots.js";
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

/** The user's checkout that a workspace was made from. A damaged workspace no longer says, so any other one serves. */
function checkoutBehind(here: Slot, location: Location): string | undefined {
  const others = here.checkout ? [] : linkedWorktrees(location.commonDir).filter((worktree) => !slotAt(worktree));
  const candidates = [here.checkout, mainWorktree(location)?.path, ...others.map(({ path }) => path)];
  return candidates.find((path) => path && statOf(join(path, ".git")));
}

/** Gives a workspace whose state was lost back to the task that has it in the journal, if one has. */
export async function mendFromJournal(store: Store, slot: Slot): Promise<void> {
  const has = (task: Task) => [task.workspace, task.reconciliation?.workspace].includes(slot.path);
  const task = (await store.all("tasks")).find(has);
  if (task) mendSlot(slot, task.id);
}

/** A bare repository may be a hidden folder in the project, such as `.git` or `.bare`. The name is never hidden. */
function projectName(location: Location): string {
  const { commonDir } = location;
  const folder =
    mainWorktree(location)?.path ?? (/^\.(git|bare)$/.test(basename(commonDir)) ? dirname(commonDir) : commonDir);
  return (
    basename(folder)
      .replace(/[^\w.-]/g, "-")
      .replace(/^\.+/, "") || "project"
  );
}

/** With `shared`, the store that is open already is used, and the caller must not close it. */
export async function openRepository(
  cwd: string,
  { embedded = false, shared }: { embedded?: boolean; shared?: Pick<Repo, "store" | "team"> } = {},
): Promise<OpenRepository> {
  // The store is loaded while git answers.
  const [location, { openEmbedded, openStore }] = await Promise.all([locate(cwd), import("./team.js")]);
  const here = slotAt({ path: location.top, gitDir: location.gitDir });
  const checkout = here ? checkoutBehind(here, location) : statOf(join(location.top, ".git")) && location.top;
  if (!checkout) {
    throw new UserError("no-checkout", "The checkout that this workspace came from is gone.", [
      "Run Ambit from a checkout of the repository.",
    ]);
  }
  const stateDir = join(location.commonDir, "ambit");
  mkdirSync(stateDir, { recursive: true });
  const [home, git] = [ambitHome(), new Git(checkout)];
  const fingerprint = shortHash(location.commonDir).toString(16).padStart(8, "0");
  const { store, team }: Pick<Repo, "store" | "team"> =
    shared ?? (await (embedded ? openEmbedded : openStore)({ location, git, stateDir }));
  if (here?.isDamaged) await mendFromJournal(store, here);
  return {
    location,
    checkout,
    git,
    here,
    stateDir,
    home,
    workspaces: join(home, `${projectName(location)}-${fingerprint}`),
    store,
    team,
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
