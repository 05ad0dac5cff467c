import { messageOf, UserError } from "../base/errors.js";
import type { Context } from "../context/context.js";
import { identityRef, otherRepository } from "../context/identity.js";
import type { Output } from "../context/output.js";
import type { Repo } from "../context/repo.js";
import { membershipFile } from "../context/team.js";
import { setRefs } from "../git/objects.js";
import { Remote } from "../git/remote.js";
import { isElsewhere } from "../model/machines.js";
import { hasEnded, type Task } from "../model/task.js";

// Git objects are local to a clone. A commit that other machines may need is pushed before the journal names it.

const folder = "refs/ambit/proposals";

/** Each commit has its own ref, so that a push cannot replace a commit that the journal still names. */
function refOf(owner: string, commit: string): string {
  return `${folder}/${owner}/${commit}`;
}

function remoteOf({ repo, settings }: Context<"repo" | "settings">, team = repo.team): Remote | undefined {
  return team?.remote === undefined ? undefined : new Remote(repo.git, team.remote, settings.config.gitTimeoutMs);
}

/** Whether all of a commit's objects are here. A running or killed fetch may have written only the commit itself. */
async function hasAllObjects({ git }: Repo, commit: string): Promise<boolean> {
  const known = ["--branches", "--glob=refs/ambit/remotes/*"];
  return (
    (await git.run(["rev-list", "--quiet", "--objects", commit, "--not", ...known], { exits: [0, 128] })).code === 0
  );
}

/** `owner` is a task or a card. The user's pre-push hook runs, as it may scan for secrets or upload large files. */
export async function publish(
  ctx: Context<"repo" | "settings">,
  owner: string,
  commit: string,
  team = ctx.repo.team,
): Promise<void> {
  const [remote, identity] = [remoteOf(ctx, team), team?.repo];
  if (!remote || !identity) return;
  // Pushing the identity ref restores it if it was deleted, and fails if the remote now has a different one.
  const refspecs = [`${commit}:${refOf(owner, commit)}`, `${identity}:${identityRef}`];
  await remote.withErrorContext(`store the work of ${owner}`, async () => {
    const push = () => remote.push(["--recurse-submodules=no"], refspecs, { hooks: true });
    await push().catch(async () => {
      const found = (await remote.refs(identityRef)).get(identityRef);
      if (found && found !== identity) throw otherRepository(remote.name, identity, membershipFile(ctx.repo));
      // Two concurrent pushes of the same new ref collide. On the second try, the ref already exists.
      await push();
    });
  });
}

/** Fetches a published commit if this clone does not have it. Returns whether the clone has it now. */
export async function fetchPublished(
  ctx: Context<"repo" | "settings">,
  owner: string,
  commit: string,
): Promise<boolean> {
  const remote = remoteOf(ctx);
  const ref = refOf(owner, commit);
  if (!remote || (await hasAllObjects(ctx.repo, commit))) return true;
  // Fetch with a pattern, because a pattern that matches nothing is not an error.
  await remote.withErrorContext(`fetch the work of ${owner}`, () => remote.fetch([`+${ref}*:${ref}*`]));
  return hasAllObjects(ctx.repo, commit);
}

/** Fetches a commit of the target if this clone does not have it. Another machine may have landed it. */
export async function fetchLanded(ctx: Context<"repo" | "settings">, target: string, commit: string): Promise<void> {
  const remote = remoteOf(ctx);
  if (remote && !(await hasAllObjects(ctx.repo, commit)))
    await remote.withErrorContext(`fetch ${target}`, () => remote.fetch([`refs/heads/${target}`]));
}

export function notPublished(task: Task): UserError {
  const { id } = task;
  return new UserError("no-proposal", `The proposal of ${id} is not on the remote any more.`, [
    `Send it again, on ${task.requestedBy.machine}: ambit land ${id}`,
  ]);
}

/** Call this before reading a task's proposal, which a resolver or a person may have made on another machine. */
export async function fetchProposal(ctx: Context<"repo" | "settings">, task: Task): Promise<void> {
  const { id, proposal, target } = task;
  if (!proposal || (await fetchPublished(ctx, id, proposal.commit))) return;
  if (!hasEnded(task)) throw notPublished(task);
  await fetchLanded(ctx, target, proposal.base);
}

/** Deletes these refs from the remote. Refs that remain are harmless, and `gc` deletes them later. */
async function deleteRemoteRefs(output: Output, remote: Remote, refs: string[]): Promise<void> {
  await remote
    .setRefs(Object.fromEntries(refs.map((ref) => [ref, undefined])))
    .catch((error) => output.note(`Old proposals stay on ${remote.name} until \`ambit gc\`: ${messageOf(error)}`));
}

/** Deletes landed proposals from the remote. A trimmed proposal stays: it is the base of the remaining work. */
export async function deleteLandedProposals(
  ctx: Context<"repo" | "settings" | "output">,
  landings: { task: string }[],
): Promise<void> {
  const remote = remoteOf(ctx);
  if (!remote) return;
  const refs = new Set<string>();
  for (const { task: id } of landings) {
    const events = await ctx.repo.store.events({ subject: id });
    const landed = events.findLastIndex(({ type }) => type === "task.landed");
    const commitsIn = (part: typeof events) =>
      part.flatMap(({ type, data }) =>
        type === "scope.checked" || type === "task.carried" ? (data.proposal?.commit ?? []) : [],
      );
    for (const commit of commitsIn(events.slice(0, landed + 1))) refs.add(refOf(id, commit));
    for (const commit of commitsIn(events.slice(landed + 1))) refs.delete(refOf(id, commit));
  }
  await deleteRemoteRefs(ctx.output, remote, [...refs]);
}

/** Moves the proposals of this clone's ended tasks, and of closed cards, from the remote into this clone. */
export async function archiveEndedProposals(
  ctx: Context<"repo" | "settings" | "output">,
  dryRun: boolean,
): Promise<number> {
  const { store, team, git } = ctx.repo;
  const remote = remoteOf(ctx);
  if (!remote) return 0;
  const ended: Record<string, string> = {};
  for (const [ref, commit] of await remote.withErrorContext("list the proposals", () => remote.refs(`${folder}/*`))) {
    const owner = ref.split("/")[3] ?? "";
    const [task, card] = [await store.get("tasks", owner), await store.get("cards", owner)];
    const isFinished = task
      ? !isElsewhere(task, team) && hasEnded(task) && !task.supervisor
      : card?.answer !== undefined;
    if (isFinished && (dryRun || (await fetchPublished(ctx, owner, commit)))) ended[ref] = commit;
  }
  if (dryRun) return Object.keys(ended).length;
  await setRefs(git, ended);
  await deleteRemoteRefs(ctx.output, remote, Object.keys(ended));
  return Object.keys(ended).length;
}
