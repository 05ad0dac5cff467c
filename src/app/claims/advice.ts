import { listSome } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import type { Collision } from "../../model/grants.js";
import type { NotGranted } from "../../model/outcome.js";

/** A file that has turned so many intents away is better shared than fought over. */
const crowd = 2;

function fileOf({ path }: { path: string }): string {
  return path.replace(/#[^/#]*$/, "");
}

/** Where others hold only symbols of a file, those that nobody holds or waits for. */
export async function freeSymbols(
  project: Project,
  found: Collision[],
): Promise<NonNullable<NotGranted["freeSymbols"]>> {
  const free: NotGranted["freeSymbols"] = [];
  for (const { task, held } of found) {
    if (!held.symbols || free.some(({ path }) => path === held.pattern)) continue;
    const claims = await project.store.claimsNear(task.target, [held]);
    const { symbolHolders } = await import("./symbols.js");
    const outline = (await symbolHolders(project, `refs/heads/${task.target}`, held.pattern, claims)) ?? [];
    free.push({
      path: held.pattern,
      symbols: outline.filter(({ holders }) => holders.length === 0).map(({ name }) => name),
    });
  }
  return free.filter(({ symbols }) => symbols.length > 0);
}

/** Points to `--share` and `open_paths` when a file has turned several tasks away of late. */
export async function adviseOnCrowds(project: Project, found: Collision[]): Promise<void> {
  const recent = await project.store.events({ type: "claim.asked", last: 100 });
  const asks = recent.flatMap((event) => (event.type === "claim.asked" ? [event.data] : []));
  const crowded = [
    ...new Set(found.filter(({ held, wanted }) => held.kind === "literal" || wanted.kind === "literal").map(fileOf)),
  ].filter((file) => {
    const there = asks.filter((ask) => fileOf(ask) === file);
    return new Set(there.map(({ intent }) => intent)).size >= crowd;
  });
  if (crowded.length === 0) return;
  project.note(
    `Many tasks want ${listSome(crowded, 3)}. If each only adds a little there, let them all claim it with --share, or list it under open_paths in ambit.toml: their changes are merged when they land.`,
  );
}
