import { posix } from "node:path";
import { listSome } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import { changesBetween } from "../../git/objects.js";
import { largestTextMb } from "../../git/text.js";
import type { Layout } from "../worktree/layout.js";
import { hasNewMarkers } from "../worktree/markers.js";
import { conflictPaths, sides, type Versions, versionsOf } from "../worktree/versions.js";
import { droppedWork } from "./dropped.js";
import { markersLeft, type Problem, undecided } from "./reconciliation.js";

export interface Given {
  /** The paths that were `git add`ed. */
  decided: string[];
  /** The agent's reasons for dropping something in a file. */
  reasons: { path: string; why: string }[];
}

export interface Review {
  failed?: {
    check: "markers" | "duplicates" | "dropped-work";
    paths: string[];
    /** For the agent of the next attempt to read. */
    problems: string[];
  };
  excused: { path: string; what: string; why: string }[];
}

/** The checks of a resolution that run none of the project's code, up to the first that fails. */
export async function review(project: Project, layout: Layout, tree: string, given: Given): Promise<Review> {
  const { git } = project;
  const edited = (await changesBetween(git, layout.provisional, tree)).map(({ path }) => path);
  const files = await versionsOf(git, layout, [...conflictPaths(layout), ...edited], tree);

  const open = [
    ...files.filter(hasMarkers).map(({ path }) => markersLeft(path)),
    ...(await undecided(git, layout.conflicts, tree, [...edited, ...given.decided])),
  ];
  if (open.length > 0) return { failed: failure("markers", open), excused: [] };

  const twice = await duplicatesIn(files);
  if (twice.length > 0) return { failed: failure("duplicates", twice), excused: [] };

  const excused: Review["excused"] = [];
  const silent: Problem[] = [];
  for (const { path, what } of await droppedWork(layout, files)) {
    // A renamed file goes by several names.
    const names = layout.conflicts.find(({ paths }) => paths.includes(path))?.paths ?? [path];
    const reasons = given.reasons.filter((reason) => names.includes(posix.normalize(reason.path)) && reason.why.trim());
    if (reasons.length > 0) excused.push({ path, what, why: reasons.map(({ why }) => why.trim()).join(" ") });
    else silent.push({ path, text: `${path} has lost ${what}. Keep it, or give a reason for dropping it.` });
  }
  return silent.length > 0 ? { failed: failure("dropped-work", silent), excused } : { excused };
}

function failure(check: NonNullable<Review["failed"]>["check"], problems: Problem[]): Review["failed"] {
  return { check, paths: [...new Set(problems.map(({ path }) => path))], problems: problems.map(({ text }) => text) };
}

function hasMarkers(file: Versions): boolean {
  const known = sides.map((side) => file[side]?.text ?? "");
  return hasNewMarkers(file.path, file.result?.text ?? "", known);
}

async function duplicatesIn(files: Versions[]): Promise<Problem[]> {
  const { newDuplicates } = await import("../rules/duplicates.js");
  const problems: Problem[] = [];
  for (const { path, current, incoming, result } of files) {
    if (!result?.text || result.text.length > largestTextMb * 2 ** 20) continue;
    const names = await newDuplicates(
      path,
      { current: current?.text ?? "", incoming: incoming?.text ?? "" },
      result.text,
    );
    if (names.length > 0)
      problems.push({ path, text: `${path} now has ${listSome(names)} twice, which neither side had.` });
  }
  return problems;
}
