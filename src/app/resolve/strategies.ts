import { createHash } from "node:crypto";
import { isDecided } from "../../conflicts/verify/reconciliation.js";
import { regionsIn } from "../../conflicts/verify/regions.js";
import type { Blob } from "../../conflicts/worktree/blobs.js";
import { type MarkedFile, splitAtMarkers } from "../../conflicts/worktree/hunks.js";
import type { Layout } from "../../conflicts/worktree/layout.js";
import { hasNewMarkers } from "../../conflicts/worktree/markers.js";
import { conflictPaths, linesOf, sides, type Versions, versionsOf } from "../../conflicts/worktree/versions.js";
import type { Git } from "../../git/git.js";
import { changesBetween } from "../../git/objects.js";
import type { PreparedConflict } from "../../model/task-state.js";

export type Strategy = "both" | "current" | "incoming" | "mix" | "unresolved";

export interface Choice {
  path: string;
  /** Absent for a conflict without markers. */
  hunk?: number;
  strategy: Strategy;
}

export interface Plan {
  choices: Choice[];
  /** Two results of one layout have the same fingerprint if and only if they follow the same plan. */
  fingerprint: string;
}

/** In these files indentation changes the meaning, so a change of indentation may be the fix that an attempt needs. */
const indentSensitive = /\.(pyi?|ya?ml|mk)$|(^|\/)(GNUm|M|m)akefile$/;

/**
 * Finds how a result resolved each conflict, from the files and not from the agent's report. `decided` lists the paths
 * that were staged with `git add`. If it is given, a conflict without markers that nobody decided is `unresolved`, even
 * though git left one side's file there.
 */
export async function planOf(git: Git, layout: Layout, tree: string, decided?: string[]): Promise<Plan> {
  const changes = await changesBetween(git, layout.provisional, tree);
  const edited = changes.map(({ path }) => path);
  const files = await versionsOf(git, layout, [...conflictPaths(layout), ...edited], tree);
  const choices: Choice[] = [];
  const contents = new Map(files.map(({ path, result }) => [path, contentOf(path, result)]));

  for (const conflict of layout.conflicts) {
    const own = files.filter(({ path }) => conflict.paths.includes(path));
    for (const file of own) {
      const marked = splitAtMarkers(file);
      if (marked.hunks.length === 0) continue;
      const { strategies, content } = readHunks(file, marked);
      choices.push(...strategies.map((strategy, index) => ({ path: file.path, hunk: index + 1, strategy })));
      contents.set(file.path, content);
    }
    if (conflict.markers && choices.some(({ path }) => path === conflict.path)) continue;
    const isOpen = decided && !isDecided(conflict, [...edited, ...decided]);
    choices.push({ path: conflict.path, strategy: isOpen ? "unresolved" : wholeFile(conflict, own, decided) });
  }

  const edits = files.flatMap(({ path, provisional }) => {
    const { before, after } = changes.find((change) => change.path === path) ?? {};
    // A submodule's only content is its commit id.
    const content = contents.get(path) ?? after?.id;
    const mode = before?.mode === after?.mode ? undefined : (after?.mode ?? "deleted");
    return content === contentOf(path, provisional) && !mode ? [] : [[path, mode, content]];
  });
  return { choices, fingerprint: createHash("sha256").update(JSON.stringify({ choices, edits })).digest("hex") };
}

/** Returns the non-blank lines without their white space. */
function withoutWhitespace(path: string, lines: string[]): string[] {
  const keepsIndent = indentSensitive.test(path);
  return lines
    .filter((line) => line.trim() !== "")
    .map((line) => (keepsIndent ? `\n${/^\s*/.exec(line)?.[0]}` : "") + line.replace(/\s+/g, ""));
}

function contentOf(path: string, blob: Blob | undefined): string | undefined {
  return blob?.text === undefined ? blob?.id : withoutWhitespace(path, linesOf(blob)).join("");
}

/** `content` omits each hunk that was resolved as `both`, so that the order of the two sides does not matter. */
function readHunks(file: Versions, { hunks, around }: MarkedFile): { strategies: Strategy[]; content?: string } {
  const { path } = file;
  if (file.result?.text === undefined) return { strategies: hunks.map(() => "mix"), content: file.result?.id };
  const written = linesOf(file.result).filter((line) => line.trim() !== "");
  const result = withoutWhitespace(path, written);
  const gaps = hunks.map((hunk) => {
    const [current, incoming] = [withoutWhitespace(path, hunk.current), withoutWhitespace(path, hunk.incoming)];
    const both = [...current, ...incoming];
    return { content: both, expected: [current, incoming, both, [...incoming, ...current]] };
  });
  const regions = regionsIn(
    result,
    around.map((lines) => withoutWhitespace(path, lines)),
    gaps,
  );

  const content = [...result];
  const strategies = hunks.map((hunk, index): Strategy => {
    const region = regions[index];
    const answer = written.slice(region?.start, region?.end);
    const known = [hunk.current.join("\n"), hunk.incoming.join("\n")];
    if (hasNewMarkers(path, answer.join("\n"), known)) return "unresolved";
    if (!region) return "mix";
    // The sides may differ only in white space.
    const exact = sides.find((side) => hunk[side].filter((line) => line.trim()).join("\n") === answer.join("\n"));
    const text = result.slice(region.start, region.end).join("");
    const match = gaps[index]?.expected.findIndex((lines) => lines.join("") === text) ?? -1;
    if (match < 2) return exact ?? sides[match] ?? "mix";
    content.fill("", region.start, region.end);
    return "both";
  });
  return { strategies, content: content.join("") };
}

function wholeFile({ kind }: PreparedConflict, files: Versions[], decided: string[] | undefined): Strategy {
  const isSame = (file: Versions, version: "current" | "incoming" | "provisional") =>
    file.result?.id === file[version]?.id;
  const matching = sides.filter((side) => files.every((file) => isSame(file, side)));
  if (matching.length === 1) return matching[0] as Strategy;
  const kept = sides.filter((side) => files.some((file) => file.result && isSame(file, side)));
  if (kind !== "mode" && kept.length === 2) return "both";
  return !decided && files.every((file) => isSame(file, "provisional")) ? "unresolved" : "mix";
}
