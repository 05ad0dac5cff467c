import type { Context } from "../../../context/context.js";
import type { Completions } from "../../../model/board.js";
import { symbolHolders } from "../../claims/symbols.js";
import { targetName } from "../../tasks/target.js";
import { knownTipFor } from "../../tasks/tip.js";

type Completion = Completions["completions"][number];
type Parts = Context<"repo" | "settings" | "caller">;

const maxCompletions = 12;

/** The files of the commit that was asked about last, since each key that is typed asks again. */
let listed: { commit: string; paths: Completion[] } | undefined;

async function pathsIn({ repo }: Parts, commit: string): Promise<Completion[]> {
  if (listed?.commit === commit) return listed.paths;
  const records = await repo.git.records(["ls-tree", "-r", "-t", "-z", "--full-tree", commit]);
  const paths = records.map((record): Completion => {
    const path = record.slice(record.indexOf("\t") + 1);
    return record.startsWith("040000") ? { pattern: `${path}/`, kind: "folder" } : { pattern: path, kind: "file" };
  });
  listed = { commit, paths };
  return paths;
}

/** The entries of the folder that is being typed come first, and then any path that has the text. */
function matching(paths: Completion[], typed: string): Completion[] {
  const [next, others]: [Completion[], Completion[]] = [[], []];
  for (const path of paths) {
    const at = path.pattern.toLowerCase().indexOf(typed);
    const isNext = at === 0 && !path.pattern.slice(typed.length, -1).includes("/");
    if (isNext) next.push(path);
    else if (at > 0) others.push(path);
  }
  return [...next, ...others.sort((a, b) => a.pattern.length - b.pattern.length)];
}

async function symbolsIn(ctx: Parts, commit: string, path: string, typed: string): Promise<Completion[]> {
  const symbols = (await symbolHolders(ctx, commit, path, [])) ?? [];
  return symbols
    .filter(({ name }) => name.toLowerCase().includes(typed))
    .map(({ name }) => ({ pattern: `${path}#${name}`, kind: "symbol" }));
}

/** Completes a pattern with the target's folders and files, and after a `#` with that file's symbols. */
export async function completePattern(ctx: Parts, { text = "" }: { text?: string }): Promise<Completions> {
  const { commit } = await knownTipFor(ctx, { land: ctx.settings.config.land, target: await targetName(ctx) });
  const paths = await pathsIn(ctx, commit);
  const file = text.slice(0, Math.max(0, text.lastIndexOf("#")));
  const found = paths.some(({ pattern, kind }) => kind === "file" && pattern === file)
    ? await symbolsIn(ctx, commit, file, text.slice(file.length + 1).toLowerCase())
    : matching(paths, text.toLowerCase());
  return { outcome: "ok", message: "", completions: found.slice(0, maxCompletions) };
}
