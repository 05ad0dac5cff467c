import { join } from "node:path";
import { UserError } from "../base/errors.js";
import { readJson, statOf, writeJson } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import { machineName } from "../base/processes.js";
import { keepSecret } from "../base/redact.js";
import { listSome } from "../base/words.js";
import { defaultConfig } from "../config/config.js";
import type { Git } from "../git/git.js";
import { lookUp, privateCommit, setRefs } from "../git/objects.js";
import { Remote } from "../git/remote.js";
import type { Location } from "../git/repository.js";
import { describeAddress, secretsIn } from "../store/address.js";
import { Store } from "../store/store.js";

/** This clone's place among those that share a store. */
export interface Team {
  clone: string;
  machine: string;
  /** The repository's name in the store: the commit under `identityRef`. */
  repo: string;
  /** Where the clones meet. Without one, this clone is alone. */
  remote?: string;
}

/** No spelling of a URL tells that two clones have one remote, so the remote carries a name for itself. */
export const identityRef = "refs/ambit/repository";

/** What a clone remembers once it has used PostgreSQL. */
interface Membership {
  store: string;
  repo: string;
  /** A hash, since a URL may hold a token. */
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

function membershipFile({ stateDir }: Clone): string {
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

async function newIdentity(git: Git): Promise<string> {
  const message = `Names this repository in Ambit's store.\n\n${globalThis.crypto.randomUUID()}`;
  return privateCommit(git, await git.line(["mktree"], { input: "" }), [], message);
}

/** Of all who try at once, one names the repository, and the others read that. */
async function identityOf(git: Git, name: string | undefined, own: string | undefined): Promise<string> {
  if (name === undefined) {
    await git.run(["update-ref", identityRef, await newIdentity(git), ""], { exits: [0, 128] });
    return (await lookUp(git, [identityRef]))[0]?.id as string;
  }
  const remote = new Remote(git, name, defaultConfig.gitTimeoutMs);
  const read = async () => (await remote.refs(identityRef)).get(identityRef);
  return remote.asking(`read or make ${identityRef}`, async () => {
    const offer = async (commit: string) =>
      remote.push([], [`${commit}:${identityRef}`]).then(
        () => commit,
        async (error) => (await read()) ?? Promise.reject(error),
      );
    const identity = (await read()) ?? (await offer(own ?? (await newIdentity(git))));
    await remote.fetch([identityRef]);
    await setRefs(git, { [identityRef]: identity });
    return identity;
  });
}

/** A clone that was moved, or whose machine was renamed, keeps two of its marks. A copy does not. */
function cloneOf({ stateDir }: Clone, before: Membership | undefined): Pick<Membership, "clone" | "marks"> {
  const marks = [machineName, stateDir, String(statOf(stateDir)?.ino)];
  const isSame = before && marks.filter((mark, index) => mark === before.marks[index]).length >= 2;
  return { clone: isSame ? before.clone : shortHash(marks.join("\0")).toString(16).padStart(8, "0"), marks };
}

/** Connects to the team's database. The clone belongs to it from when `join` is called. */
export async function reachTeam(clone: Clone, url: string): Promise<{ store: Store; team: Team; join(): void }> {
  const address = describeAddress(url);
  for (const secret of secretsIn(url)) keepSecret(secret);
  const before = readJson<Membership>(membershipFile(clone));
  const name = sharedRemote(clone.location);
  const remote = name === undefined ? undefined : shortHash(clone.location.settings.get(`remote.${name}.url`) ?? "");
  if (before?.remote !== undefined && remote === undefined) {
    throw new UserError("no-remote", "This clone shares its claims through a remote, and has none any more.", [
      "Add it again with: git remote add origin URL",
    ]);
  }
  const repo =
    before && before.remote === remote
      ? before.repo
      : await identityOf(clone.git, name, before?.remote === undefined ? before?.repo : undefined);
  const now: Membership = { store: address, repo, remote, ...cloneOf(clone, before) };
  const team = { clone: now.clone, machine: machineName, repo, remote: name };
  return {
    store: await Store.connect(url, repo, { clone: team.clone, machine: team.machine }),
    team,
    join: () => void (JSON.stringify(now) === JSON.stringify(before) || writeJson(membershipFile(clone), now)),
  };
}

export async function openEmbedded(clone: Clone): Promise<{ store: Store }> {
  return { store: await Store.open(embeddedFile(clone)) };
}

/** Nobody would see these claims any more, or land their work. */
async function requireNothingLeftBehind(clone: Clone): Promise<void> {
  if (statOf(membershipFile(clone)) || !statOf(embeddedFile(clone))) return;
  const embedded = await Store.open(embeddedFile(clone));
  const open = await embedded.openTasks().finally(() => embedded.close());
  if (open.length === 0) return;
  throw new UserError("history-here", `This clone's own store has open tasks: ${listSome(open.map(({ id }) => id))}.`, [
    "Take its history along with: ambit move-store",
    "Or land or release them first, without AMBIT_STORE.",
  ]);
}

/** The store that AMBIT_STORE names, or else the clone's own. It is never the one in place of the other. */
export async function openStore(clone: Clone): Promise<{ store: Store; team?: Team }> {
  const url = process.env.AMBIT_STORE?.trim();
  if (url) {
    await requireNothingLeftBehind(clone);
    const { store, team, join } = await reachTeam(clone, url);
    join();
    return { store, team };
  }
  const membership = readJson<Membership>(membershipFile(clone));
  if (!membership) return openEmbedded(clone);
  throw new UserError("no-store", `This clone keeps its claims in ${membership.store}, and AMBIT_STORE is not set.`, [
    "Set AMBIT_STORE to that database's URL.",
    `To leave the team and use a store of this clone's own, delete ${membershipFile(clone)}`,
  ]);
}
