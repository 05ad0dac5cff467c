import { count, shorten } from "../../base/words.js";
import type { Layout } from "../worktree/layout.js";
import { isLockfile } from "../worktree/lockfiles.js";
import { linesOf, otherSide, type Side, sides, type Versions } from "../worktree/versions.js";
import { lostDeclarations } from "./declarations.js";
import { sectionsOf } from "./sections.js";
import { countIn, tally, withoutSpaces } from "./similarity.js";
import { type Examined, examine, ownLines, Traces } from "./traces.js";

export interface Loss {
  path: string;
  /** A phrase, such as "the declaration parse, which the current side added". */
  what: string;
}

/** What the sides added to these files that is no longer in any of them in the result. */
export async function droppedWork({ conflicts }: Layout, versions: Versions[]): Promise<Loss[]> {
  // Skip lockfiles: a tool generates them from the manifest, and the manifest is examined.
  const files = versions
    .filter(({ path }) => !isLockfile(path))
    .map((file) => {
      const paths = conflicts.find(({ paths }) => paths.includes(file.path))?.paths ?? [];
      return examine(
        file,
        paths.filter((path) => path !== file.path),
      );
    });
  const traces = new Traces(files);
  const declarations = await lostDeclarations(traces);
  return files.flatMap((file) =>
    sides.flatMap((side) => {
      const named = declarations.filter((lost) => lost.file === file && lost.side === side).map(({ name }) => name);
      const parts = [
        ...[...new Set(named)].map((name) => `the declaration ${name}, which the ${side} side added`),
        ...lostSections(traces, file, side).map((title) => `the section "${title}", which the ${side} side added`),
        ...lostInHunks(traces, file, side),
      ];
      return (parts.length > 0 ? parts : lostEdit(traces, file, side)).map((what) => ({ path: file.path, what }));
    }),
  );
}

function quote(lines: string[]): string {
  const shown = lines.slice(0, 3).map((line) => `"${shorten(line, 80)}"`);
  return shown.join(", ") + (lines.length > 3 ? ` and ${count(lines.length - 3, "more line")}` : "");
}

/** The lines that a side added. Lines that were only wrapped differently do not count. */
function additionOf(file: Examined, side: Side, lines: string[], competing: string[][]): string[] {
  const own = ownLines(file, side, lines);
  if (own.length === 0) return [];
  const text = withoutSpaces(lines.join(""));
  if (competing.some((other) => withoutSpaces(other.join("")) === text)) return [];
  const known = tally(competing.flat());
  const fresh = own.filter((line) => countIn(known, line) === 0);
  return fresh.length > 0 ? fresh : own;
}

function lostInHunks(traces: Traces, file: Examined, side: Side): string[] {
  return file.hunks.flatMap((hunk) => {
    const competing = [hunk.base, hunk[otherSide(side)]];
    const added = additionOf(file, side, hunk[side], competing);
    return added.length === 0 || traces.remain(file, side, added, competing.flat())
      ? []
      : [`all that the ${side} side added in hunk ${hunk.number} (${quote(added)})`];
  });
}

/** A heading may be removed if the text under it is kept somewhere else. */
function lostSections(traces: Traces, file: Examined, side: Side): string[] {
  const sections = sectionsOf(file.path, linesOf(file[side]));
  if (sections.length === 0) return [];
  const titles = (version: "base" | "result") =>
    tally(sectionsOf(file.path, linesOf(file[version])).map(({ title }) => title));
  const [before, now, here] = [titles("base"), titles("result"), tally(sections.map(({ title }) => title))];
  const competing = file.hunks.flatMap((hunk) => [...hunk.base, ...hunk[otherSide(side)]]);
  return sections
    .filter(({ title }) => countIn(here, title) > countIn(before, title) && countIn(now, title) < countIn(here, title))
    .filter(({ body }) => {
      const added = ownLines(file, side, body);
      return added.length > 0 && !traces.remain(file, side, added, competing);
    })
    .map(({ title }) => title);
}

/** Treats the whole file as one hunk, for a file that was deleted or replaced by the other side's version. */
function lostEdit(traces: Traces, file: Examined, side: Side): string[] {
  const version = file[side];
  if (!version || version.id === file.base?.id) return [];
  if (version.text === undefined) {
    const isKept = file.result || !file.provisional || traces.files.some(({ result }) => result?.id === version.id);
    return isKept ? [] : [`the ${side} side's version of this deleted file`];
  }
  const competing = [linesOf(file.base), linesOf(file[otherSide(side)])];
  const added = additionOf(file, side, linesOf(version), competing).filter(
    (line) => countIn(file.counts.provisional, line) > 0,
  );
  const replaced = competing.flat().filter((line) => countIn(file.counts[side], line) === 0);
  if (added.length === 0 || traces.remain(file, side, added, replaced)) return [];
  return [`all that the ${side} side added to this ${file.result ? "file" : "deleted file"} (${quote(added)})`];
}
