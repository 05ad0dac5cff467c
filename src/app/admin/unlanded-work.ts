// Whether a landed task's saved work holds anything that never landed. When in doubt, it does.

import type { Repo } from "../../context/repo.js";
import type { Git } from "../../git/git.js";
import { changesBetween, isAncestor, lookUp } from "../../git/objects.js";
import type { Event } from "../../model/events.js";
import type { Proposal } from "../../model/task-state.js";

/** A commit under the `work` ref. Its parents are the workspace's HEAD, any other heads, and the previous save. */
interface Save {
  workspace: string;
  tree: string;
  head: string;
  hasOtherHeads: boolean;
}

/** Returns undefined unless the journal and the ref tell the same story. */
async function readSaves(git: Git, events: Event[], tip: string): Promise<Save[] | undefined> {
  const recorded = events.flatMap((event) => (event.type === "work.saved" ? event.data : []));
  if (recorded.at(-1)?.commit !== tip) return undefined;
  const input = `${recorded.map(({ commit }) => commit).join("\n")}\n`;
  const args = ["rev-list", "--no-walk=unsorted", "--no-commit-header", "--format=%T %P", "--stdin"];
  const lines = (await git.line(args, { input, exits: [0, 128] })).split("\n").filter(Boolean);
  if (lines.length !== recorded.length) return undefined;
  return recorded.map(({ workspace }, index) => {
    const [tree = "", head = "", ...others] = (lines[index] as string).split(" ");
    return { workspace, tree, head, hasOtherHeads: others.some((id) => id !== recorded[index - 1]?.commit) };
  });
}

/** Whether a file that the agent committed is not in its proposal. */
async function hasDroppedFile(git: Git, { head }: Save, { base, tree }: Proposal): Promise<boolean> {
  if (head === base) return false;
  const proposed = new Set((await changesBetween(git, base, tree)).map(({ path }) => path));
  return (await changesBetween(git, base, head)).some(({ path }) => !proposed.has(path));
}

/** An earlier version that the agent went on from does not count: the task's own later work replaced it. */
export async function hasUnlandedWork({ git, store }: Repo, task: string, workTip?: string): Promise<boolean> {
  const events = await store.events({ subject: task });
  if (events.some((event) => event.type === "proposal.trimmed" && event.data.paths.length > 0)) return true;
  if (!workTip) return false;
  const saves = await readSaves(git, events, workTip);
  if (!saves || saves.some(({ hasOtherHeads }) => hasOtherHeads)) return true;

  const proposals = events.flatMap((event) => (event.type === "scope.checked" ? event.data.proposal : []));
  const untouched = events.flatMap((event) => (event.type === "reconciliation.prepared" ? event.data.provisional : []));
  for (const last of new Map(saves.map((save) => [save.workspace, save])).values()) {
    const heads = new Set(saves.filter(({ workspace }) => workspace === last.workspace).map(({ head }) => head));
    for (const head of heads) if (!(await isAncestor(git, head, last.head))) return true;
    if (untouched.includes(last.tree)) continue;
    // A proposal's tree differs from the workspace's if anything was left out of it.
    const proposal = proposals.findLast(({ tree }) => tree === last.tree);
    if (!proposal || !(await lookUp(git, [proposal.base]))[0] || (await hasDroppedFile(git, last, proposal)))
      return true;
  }
  return false;
}
