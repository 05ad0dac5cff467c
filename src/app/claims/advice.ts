import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Collision } from "../../model/grants.js";
import type { NotGranted } from "../../model/outcome.js";

/** When this many different intents were refused for one file, Ambit suggests sharing the file. */
const minIntentsToSuggestSharing = 2;

function fileOf({ path }: { path: string }): string {
  return path.replace(/#[^/#]*$/, "");
}

/** For files in which other tasks hold only symbols, returns the symbols that nobody holds or waits for. */
export async function freeSymbols(
  ctx: Context<"repo" | "settings">,
  found: Collision[],
): Promise<NonNullable<NotGranted["freeSymbols"]>> {
  const free: NotGranted["freeSymbols"] = [];
  for (const { task, held } of found) {
    if (!held.symbols || free.some(({ path }) => path === held.pattern)) continue;
    const claims = await ctx.repo.store.claimsNear(task.target, [held]);
    const { symbolHolders } = await import("./symbols.js");
    const outline = (await symbolHolders(ctx, `refs/heads/${task.target}`, held.pattern, claims)) ?? [];
    free.push({
      path: held.pattern,
      symbols: outline.filter(({ holders }) => holders.length === 0).map(({ name }) => name),
    });
  }
  return free.filter(({ symbols }) => symbols.length > 0);
}

/** Suggests `--share` and `open_paths` when several tasks were recently refused the same file. */
export async function suggestSharing({ repo, output }: Context<"repo" | "output">, found: Collision[]): Promise<void> {
  const recent = await repo.store.events({ type: "claim.asked", last: 100 });
  const asks = recent.flatMap((event) => (event.type === "claim.asked" ? [event.data] : []));
  const contested = [
    ...new Set(found.filter(({ held, wanted }) => held.kind === "literal" || wanted.kind === "literal").map(fileOf)),
  ].filter((file) => {
    const asksForFile = asks.filter((ask) => fileOf(ask) === file);
    return new Set(asksForFile.map(({ intent }) => intent)).size >= minIntentsToSuggestSharing;
  });
  if (contested.length === 0) return;
  output.note(
    `Many tasks want ${listSome(contested, 3)}. If each only adds a little there, let them all claim it with --share, or list it under open_paths in ambit.toml: their changes are merged when they land.`,
  );
}
