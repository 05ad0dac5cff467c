import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { readJson, statOf, writeJson } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import { machineName } from "../base/platform/machine.js";
import { registerSecret } from "../base/redact.js";
import { listSome } from "../base/words.js";
import type { Git } from "../git/git.js";
import type { Location } from "../git/repository.js";
import { describeAddress, secretsIn } from "../store/address.js";
import { Store } from "../store/store.js";
import { identityOf } from "./identity.js";

/** Identifies this clone among the clones that share a store. */
export interface Team {
  clone: string;
  machine: string;
  /** The repository's name in the store: the commit under `identityRef`. */
  repo: string;
  /** The remote that the clones share. Without one, this clone is the only member. */
  remote?: string;
}

/** What a clone records after it has used PostgreSQL. */
interface Membership {
  store: string;
  repo: string;
  /** A hash of the remote's URL, because the URL may contain a token. */
  remote?: number;
  clone: string;
  marks: string[];
}

export interface Clone {
  location: Location;
  git: Git;
  stateDir: string;
}

function embeddedFile({ stateDir }: Clone): string {
  return join(stateDir, "store.sqlite");
}

export function membershipFile({ stateDir }: Clone): string {
  return join(stateDir, "team.json");
}

function sharedRemote({ settings }: Location): string | undefined {
  const names = [...settings.keys()].flatMap((key) => /^remote\.(.+)\.url$/s.exec(key)?.[1] ?? []);
  const chosen = settings.get("ambit.remote") ?? (names.length > 1 ? "origin" : names[0]);
  if (chosen === undefined || names.includes(chosen)) return chosen;
  throw new UserError("no-remote", `Ambit cannot tell which remote the team shares: there is none named ${chosen}.`, [
    "Name it with: git config ambit.remote NAME",
  ]);
}

/** A clone keeps its id after a move or a machine rename: two of its marks still match, or its old folder is gone. */
function cloneOf({ stateDir }: Clone, before: Membership | undefined): Pick<Membership, "clone" | "marks"> {
  const marks = [machineName, stateDir, String(statOf(stateDir)?.ino)];
  const kept = marks.filter((mark, index) => mark === before?.marks[index]);
  const isSame = before && (kept.length >= 2 || (kept[0] === machineName && !statOf(before.marks[1] as string)));
  return { clone: isSame ? before.clone : shortHash(marks.join("\0")).toString(16).padStart(8, "0"), marks };
}

/** Connects to the team's database. The clone becomes a member when `join` is called. */
export async function connectToTeam(clone: Clone, url: string): Promise<{ store: Store; team: Team; join(): void }> {
  const address = describeAddress(url);
  for (const secret of secretsIn(url)) registerSecret(secret);
  const before = readJson<Membership>(membershipFile(clone));
  const name = sharedRemote(clone.location);
  const remote = name === undefined ? undefined : shortHash(clone.location.settings.get(`remote.${name}.url`) ?? "");
  if (before?.remote !== undefined && remote === undefined) {
    throw new UserError("no-remote", "This clone shares its claims through a remote, but no longer has a remote.", [
      "Add it again with: git remote add origin URL",
    ]);
  }
  const known = before && { repo: before.repo, wasShared: before.remote !== undefined, file: membershipFile(clone) };
  const repo = before && before.remote === remote ? before.repo : await identityOf(clone.git, name, known);
  const now: Membership = { store: address, repo, remote, ...cloneOf(clone, before) };
  const team = { clone: now.clone, machine: machineName, repo, remote: name };
  const store = await Store.connect(url, repo, { clone: team.clone, machine: team.machine });
  // If only the address changed, the database still has the history. An empty database is a different one.
  if (before && before.store !== address && (await store.lastSeq()) === 0) {
    await store.close();
    throw new UserError(
      "other-store",
      `This clone keeps its claims in ${before.store}, and ${address} has none of them.`,
      [
        "Set AMBIT_STORE back, or restore that database into this one.",
        `To start with an empty history there, delete ${membershipFile(clone)}`,
      ],
    );
  }
  return {
    store,
    team,
    join: () => void (JSON.stringify(now) === JSON.stringify(before) || writeJson(membershipFile(clone), now)),
  };
}

export async function openEmbedded(clone: Clone): Promise<{ store: Store }> {
  return { store: await Store.open(embeddedFile(clone)) };
}

/**
 * Joins while holding the lock of the clone's own store. Refuses if it has open tasks, which the team would not see.
 */
async function joinWithoutHistory(clone: Clone, join: () => void): Promise<void> {
  if (statOf(membershipFile(clone)) || !statOf(embeddedFile(clone))) return join();
  const embedded = await Store.open(embeddedFile(clone));
  const joining = embedded.transact({ kind: "person", name: "" }, async (tx) => {
    const open = (await tx.openTasks()).map(({ id }) => id);
    if (open.length === 0) return join();
    throw new UserError("history-here", `This clone's own store has open tasks: ${listSome(open)}.`, [
      "Move its history to the team's store with: ambit move-store",
      "Or land or release them first, without AMBIT_STORE.",
    ]);
  });
  await joining.finally(() => embedded.close());
}

function requireNoTeam(clone: Clone): void {
  if (!statOf(membershipFile(clone))) return;
  // A damaged file still means that the clone is in a team.
  const store = readJson<Membership>(membershipFile(clone))?.store ?? "a team's database";
  throw new UserError("no-store", `This clone keeps its claims in ${store}, and AMBIT_STORE is not set.`, [
    "Set AMBIT_STORE to that database's URL.",
    `To leave the team and use a store of this clone's own, delete ${membershipFile(clone)}`,
  ]);
}

/** Opens the store that AMBIT_STORE names, or else the clone's own. Never falls back from one to the other. */
export async function openStore(clone: Clone): Promise<{ store: Store; team?: Team }> {
  const url = process.env.AMBIT_STORE?.trim();
  if (!url) {
    requireNoTeam(clone);
    // A server or a program may still have this store open when the clone joins a team.
    return { store: await Store.open(embeddedFile(clone), () => requireNoTeam(clone)) };
  }
  const { store, team, join } = await connectToTeam(clone, url);
  await joinWithoutHistory(clone, join).catch(async (error) => {
    await store.close();
    throw error;
  });
  return { store, team };
}
