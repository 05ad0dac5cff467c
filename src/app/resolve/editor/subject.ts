import { join } from "shlex";
import { hasCode, UserError } from "../../../base/errors.js";
import { redact } from "../../../base/redact.js";
import type { Parents } from "../../../conflicts/worktree/suspects.js";
import type { Context } from "../../../context/context.js";
import { mergeBase } from "../../../git/objects.js";
import { onTargetIfValid } from "../../../landing/target-settings.js";
import { type ConflictCard, isConflictCard } from "../../../model/cards/card.js";
import { pullKey, type Subject, subjectKey } from "../../../model/cards/resolution.js";
import { describeIncoming, incomingOf } from "../../../model/describe/conflict.js";
import { quoted } from "../../../model/describe/task.js";
import type { Task } from "../../../model/task.js";
import { Lease } from "../../cards/lease.js";
import type { Source } from "../../cards/source.js";
import { filePull, hostFor, repoOf } from "../../pulls/pulls.js";
import { blockForHead, readPull } from "../../pulls/source.js";
import { findTask } from "../../tasks/find.js";
import { branchSubject, fileFor } from "../resolve.js";
import { sourceFor } from "../work-card.js";

/** How a caller identifies the task, branch or pull request that has a conflict. */
export type Named =
  { task: string } | { branch: string; into?: string } | { owner: string; name: string; number: number };

/** A read-only source, which needs no card. */
export type Sides = Pick<Source, "names" | "exactBase" | "intent" | "removals" | "read">;

export interface EditorSubject {
  title: string;
  /** The key that the conflict's card is filed under. */
  key: string;
  /** The branch whose gate the merge must pass. */
  target?: string;
  /** For a pull request: its repository on the forge. */
  remote?: string;
  sides(card: string | undefined): Promise<Sides>;
  /** Files the card, or finds the open one. Returns undefined if there is no conflict. */
  file(): Promise<string | undefined>;
  /** The commands that resolve the conflict in a terminal. */
  commands: string[];
}

function queryOf(subject: Subject): Record<string, string> {
  if (subject.kind === "task") return { task: subject.task };
  if (subject.kind === "branch") return { branch: subject.branch, base: subject.base };
  // On both forges, a pull request's URL ends in OWNER/NAME/pull(s)/NUMBER.
  return { repo: subject.url.split("/").slice(-4, -2).join("/"), pr: String(subject.number) };
}

export function editorPath(subject: Subject): string {
  return `/resolve/factory-conflicts?${new URLSearchParams(queryOf(subject))}`;
}

const byHand = "# Resolve each file, and git add it";

function local(ctx: Context, subject: Subject): Pick<EditorSubject, "key" | "sides" | "file"> {
  return {
    key: subjectKey(subject),
    sides: (card = "no card") => sourceFor(Lease.unheld(ctx, card), subject),
    file: () => fileFor(ctx.repo, subject, undefined),
  };
}

/** A task that the resolver gave up on is held by its card, and `land` prepares a conflict that has no workspace yet. */
function enterConflict({ id, heldBy, reconciliation }: Task): string[] {
  const prepare = `cd "$(ambit land ${id} --json | node -p 'JSON.parse(fs.readFileSync(0)).task.workspace')"`;
  const enter = reconciliation ? join(["cd", reconciliation.workspace]) : prepare;
  return heldBy ? [`ambit cards close ${heldBy}`, enter] : [enter];
}

async function ofTask(ctx: Context, name: string): Promise<EditorSubject> {
  const task = await findTask(ctx, name);
  const { id, intent, target } = task;
  return {
    ...local(await onTargetIfValid(ctx, target), { kind: "task", task: id }),
    target,
    title: `${id}, ${quoted(intent)}, conflicts with ${describeIncoming(incomingOf(task))}`,
    commands: [...enterConflict(task), "git status", byHand, `ambit land ${id}`],
  };
}

function mergeCommand(base: string, isRelated: boolean): string {
  return join(["git", "merge", ...(isRelated ? [] : ["--allow-unrelated-histories"]), base]);
}

async function ofBranch(ctx: Context, name: string, into: string | undefined): Promise<EditorSubject> {
  const subject = (await branchSubject(ctx, name, into)) as Subject & { kind: "branch" };
  const { branch, base } = subject;
  const isRelated = (await mergeBase(ctx.repo.git, `refs/heads/${branch}`, base)) !== undefined;
  return {
    ...local(await onTargetIfValid(ctx, base), subject),
    target: base,
    title: `${branch} conflicts with ${base}`,
    commands: [join(["git", "switch", branch]), mergeCommand(base, isRelated), byHand, "git commit"],
  };
}

async function ofPull(
  ctx: Context<"repo" | "settings" | "caller" | "signal">,
  repo: string,
  number: number,
): Promise<EditorSubject> {
  const host = await hostFor(ctx, repo);
  const found = await readPull(ctx.repo, host, number).catch((error) => {
    if (!hasCode(error, "not-on-forge")) throw error;
    throw new UserError("no-such-pull", `${repo} has no pull request #${number}, or the token may not see it.`, [
      "Check the number. To check the token: ambit doctor",
    ]);
  });
  const about = { key: pullKey(number), file: async () => (await filePull(ctx, { number })).card?.id };
  if (found.gone !== undefined) {
    const sides = { names: { current: "", incoming: "" }, exactBase: false, read: async () => ({ gone: found.gone }) };
    return { ...about, title: `#${number}`, commands: [], sides: async () => sides };
  }

  const { pull, base, current, incoming } = found;
  const read: Sides["read"] = async () => {
    if (pull.from !== "here") return { impossible: `#${number} comes from a fork, to which Ambit never pushes` };
    if (!base) return { impossible: `${pull.branch} and ${pull.base} have no commit in common` };
    const block = blockForHead(pull, current, undefined);
    return block ? { blocked: block } : { base, current, incoming };
  };
  const [title, url] = [redact(pull.title), `${host.site.url}/${repoOf(host)}.git`];
  const ref = `HEAD:refs/heads/${pull.branch}`;
  return {
    ...about,
    remote: url,
    target: pull.base,
    title: `#${number}, ${quoted(title)}, conflicts with ${pull.base}`,
    sides: async () => ({
      names: { current: pull.branch, incoming: pull.base },
      exactBase: false,
      intent: title,
      read,
    }),
    commands: [
      join(["git", "fetch", url, `refs/pull/${number}/head`]),
      `git switch -c pr-${number} FETCH_HEAD`,
      join(["git", "fetch", url, `refs/heads/${pull.base}`]),
      mergeCommand("FETCH_HEAD", base !== undefined),
      byHand,
      "git commit",
      join(["git", "push", pull.from === "here" ? url : "URL_OF_THE_FORK", ref]),
    ],
  };
}

export async function findEditorSubject(ctx: Context, named: Named): Promise<EditorSubject & { card?: ConflictCard }> {
  const editing = await ("task" in named
    ? ofTask(ctx, named.task)
    : "branch" in named
      ? ofBranch(ctx, named.branch, named.into)
      : ofPull(ctx, `${named.owner}/${named.name}`, named.number));
  return { ...editing, card: (await ctx.repo.store.openCards(editing.key)).find(isConflictCard) };
}

/** Why a source has no sides to merge. */
export function whyUnmergeable(reading: Exclude<Awaited<ReturnType<Sides["read"]>>, Parents>): string {
  return "gone" in reading ? reading.gone : "impossible" in reading ? reading.impossible : reading.blocked.note;
}
