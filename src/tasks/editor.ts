import { mapLimited } from "../base/timing.js";
import { committerOf } from "../git/committer.js";
import type { ConflictFile, Conflicts, Obstacle } from "../model/editor.js";
import { intentsOf } from "../reconcile/prompt.js";
import { conflictCard, Lease } from "../resolve/lease.js";
import type { Source } from "../resolve/source.js";
import type { Project } from "../workspace/project.js";
import { summarizeConflict } from "./conflict-card.js";
import { mergeForHand } from "./editor-merge.js";
import { type Editing, findEditing, type Named } from "./editor-subject.js";
import { sourceFor } from "./work-card.js";

/** It can be read, and delivers nothing. */
export function sourceToRead(project: Project, { subject, card = "no card" }: Editing): Promise<Source> {
  return sourceFor(Lease.unheld(project, card), subject);
}

/** Merges the base in, and gives what is left for a person. It files no card, runs no tool and moves no branch. */
export async function openConflicts(project: Project, named: Named): Promise<Conflicts> {
  const editing = await findEditing(project, named);
  const { title, commands, refusal } = editing;
  const stored = editing.card === undefined ? undefined : await conflictCard(project.store, editing.card);
  const card = stored && (await summarizeConflict(project, stored));
  const about = { outcome: "ok" as const, message: "", title, card, obstacles: [], commands };
  const unsupported = (obstacles: Obstacle[]): Conflicts => ({
    ...about,
    state: "unsupported",
    message: "This cannot be resolved in the editor.",
    obstacles,
  });
  if (refusal) return unsupported([{ why: refusal }]);
  const source = await sourceToRead(project, editing);
  const parents = await source.read();
  if ("gone" in parents) return { ...about, state: "none", message: `Nothing is left to resolve: ${parents.gone}.` };
  if ("impossible" in parents) return unsupported([{ why: `${parents.impossible}.` }]);
  const { layout, files, lockfiles, obstacles } = await mergeForHand(project, source, parents);
  if (obstacles.length > 0) return unsupported(obstacles);

  const explained = await mapLimited(files, 4, async ({ shown }): Promise<ConflictFile> => {
    const why = (side: string) => intentsOf(project, parents.base, side, [shown.path]);
    const own = source.exactBase ? [] : await why(parents.current);
    const current = source.intent === undefined ? own : [source.intent, ...own];
    return { ...shown, intents: { current, incoming: await why(parents.incoming) } };
  });
  const merging = {
    head: { name: source.names.current, commit: parents.current },
    base: { name: source.names.incoming, commit: parents.incoming },
    files: explained,
    lockfiles,
    merged: layout.merged,
    committer: await committerOf(project.git, project.location.settings),
  };
  return { ...about, state: "editable", merging };
}
