// A carry takes a parent's withdrawn work out of a child's base. But the child may have copied or moved it, or kept it
// when it resolved a conflict. Then it would land as the child's own.

import type { Context } from "../context/context.js";
import type { Git } from "../git/git.js";
import { type Change, changesBetween, resolveCommit } from "../git/objects.js";
import { readTextBlob } from "../git/text.js";
import type { Concern } from "../model/concerns.js";
import type { Task } from "../model/task.js";
import { everBuiltOn } from "../store/stacks.js";
import { fetchPublished } from "./proposals.js";

type Version = NonNullable<Task["lent"]>;

/** Lines without their indentation. A file that is not text is one piece, which begins with `binary`. */
type Pieces = Set<string>;

const binary = "\0";
const maxSearchedLines = 500;

async function addedBy(git: Git, { before, after }: Change): Promise<string[]> {
  if (!after || after.id === before?.id) return [];
  const [old, now] = await Promise.all([before ? readTextBlob(git, before.id) : "", readTextBlob(git, after.id)]);
  if (now === undefined) return [binary + after.id];
  const linesOf = (text = "") => text.split("\n").map((line) => line.trim());
  const known = new Set(linesOf(old));
  return linesOf(now).filter((line) => !known.has(line) && /[\p{L}\p{N}]/u.test(line));
}

async function addedIn(ctx: Context<"repo" | "settings">, id: string, versions: Version[]): Promise<Pieces> {
  const { git } = ctx.repo;
  const pieces: Pieces = new Set();
  for (const { commit, base } of versions) {
    if (!(await fetchPublished(ctx, id, commit)) || !(await resolveCommit(git, commit))) continue;
    for (const change of await changesBetween(git, base, commit))
      for (const piece of await addedBy(git, change)) pieces.add(piece);
  }
  return pieces;
}

/** What a task has proposed and will not land: all of it if it was released, or else what its last version lacks. */
async function withdrawnBy(ctx: Context<"repo" | "settings">, { id, phase, lent }: Task): Promise<Pieces> {
  const events = await ctx.repo.store.events({ subject: id });
  const proposals = events.flatMap(({ type, data }) => (type === "scope.checked" ? data.proposal : []));
  const versions: Version[] = [...new Map(proposals.map((proposal) => [proposal.tree, proposal])).values()];
  if (!lent || (phase !== "released" && versions.length < 2)) return new Set();
  if (phase === "released") return addedIn(ctx, id, [...versions.filter((it) => it.commit !== lent.commit), lent]);
  const kept = await addedIn(ctx, id, [lent]);
  return new Set([...(await addedIn(ctx, id, versions.slice(0, -1)))].filter((piece) => !kept.has(piece)));
}

/** A piece that the repository has anywhere, such as a licence header, says nothing about where it came from. */
async function unknownIn(git: Git, tree: string, pieces: string[]): Promise<Pieces> {
  const lines = pieces.filter((piece) => !piece.startsWith(binary)).slice(0, maxSearchedLines);
  const blobs = pieces.filter((piece) => piece.startsWith(binary));
  const search = ["grep", "-h", "-I", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-", tree];
  const found = lines.length > 0 ? await git.line(search, { input: `${lines.join("\n")}\n`, exits: [0, 1] }) : "";
  const known = new Set(found.split("\n").map((line) => line.trim()));
  const listing = blobs.length > 0 ? await git.line(["ls-tree", "-r", "--full-tree", tree]) : "";
  return new Set([
    ...lines.filter((line) => !known.has(line)),
    ...blobs.filter((blob) => !listing.includes(blob.slice(binary.length))),
  ]);
}

/** Finds withdrawn work of the task's ancestors in `changes`, which are what the task adds to the tree `onto`. */
export async function withdrawnWorkIn(
  ctx: Context<"repo" | "settings">,
  task: Task,
  onto: string,
  changes: Change[],
): Promise<Concern[]> {
  const { git, store } = ctx.repo;
  const concerns: Concern[] = [];
  for (const ancestor of await everBuiltOn(store, task)) {
    const withdrawn = await withdrawnBy(ctx, ancestor);
    const shared = new Map<string, string[]>();
    for (const change of withdrawn.size > 0 ? changes : []) {
      const pieces = (await addedBy(git, change)).filter((piece) => withdrawn.has(piece));
      shared.set(change.path, pieces);
    }
    const telling = await unknownIn(git, onto, [...new Set([...shared.values()].flat())]);
    const paths = [...shared].filter(([, pieces]) => pieces.some((it) => telling.has(it))).map(([path]) => path);
    if (paths.length > 0) concerns.push({ kind: "withdrawn-work", task: ancestor.id, paths });
  }
  return concerns;
}
