import { createHash } from "node:crypto";
import pMap from "p-map";
import { intentsOf } from "../../../conflicts/worktree/intents.js";
import type { Context } from "../../../context/context.js";
import { committerOf } from "../../../git/committer.js";
import { closings } from "../../../model/cards/card.js";
import type { ConflictFile, Conflicts, Obstacle } from "../../../model/editor.js";
import { summarizeConflict } from "../../cards/conflict-card.js";
import { mergeForEditor } from "./merge.js";
import { findEditorSubject, type Named, whyUnmergeable } from "./subject.js";

/**
 * Merges the incoming side, and returns the conflicts left for a person. It files no card, runs no tool and moves no
 * branch.
 */
export async function openConflicts(ctx: Context, named: Named): Promise<Conflicts> {
  const editing = await findEditorSubject(ctx, named);
  const { title, commands } = editing;
  const card = editing.card && (await summarizeConflict(ctx.repo, editing.card));
  const source = await editing.sides(card?.id);
  const identity = [ctx.repo.location.commonDir, editing.remote, editing.key, source.names.incoming];
  const draftKey = createHash("sha256").update(JSON.stringify(identity)).digest("hex");
  const about = { outcome: "ok" as const, message: "", title, card, obstacles: [], commands, draftKey };
  const unsupported = (obstacles: Obstacle[]): Conflicts => ({
    ...about,
    state: "unsupported",
    message: "This cannot be resolved in the editor.",
    obstacles,
  });
  const none = (why: string): Conflicts => ({
    ...about,
    state: "none",
    message: `Nothing is left to resolve: ${why}.`,
  });
  const parents = await source.read();
  if (!("current" in parents))
    return "gone" in parents ? none(parents.gone) : unsupported([{ why: `${whyUnmergeable(parents)}.` }]);
  const { layout, files, wholeFiles, lockfiles, obstacles } = await mergeForEditor(ctx, source, parents);
  if (obstacles.length > 0) return unsupported(obstacles);
  // Even without conflicts, a task needs a new proposal to return to the queue.
  if (layout.conflicts.length + layout.merged.length === 0 && !source.exactBase)
    return none(closings.mergesCleanly.answer);

  const removals = (await source.removals?.(parents.base)) ?? [];
  const explained = await pMap(
    files,
    async ({ shown }): Promise<ConflictFile> => {
      const why = (side: string) => intentsOf(ctx.repo, parents.base, side, [shown.path]);
      const own = source.exactBase ? [] : await why(parents.current);
      const current = source.intent === undefined ? own : [source.intent, ...own];
      return { ...shown, intents: { current, incoming: [...(await why(parents.incoming)), ...removals] } };
    },
    { concurrency: 4 },
  );
  const merging = {
    head: { name: source.names.current, commit: parents.current },
    base: { name: source.names.incoming, commit: parents.incoming },
    files: explained,
    wholeFiles: wholeFiles.map(({ shown }) => shown),
    lockfiles,
    merged: layout.merged,
    committer: await committerOf(ctx.repo.git, ctx.repo.location.settings),
  };
  return { ...about, state: "editable", merging };
}
