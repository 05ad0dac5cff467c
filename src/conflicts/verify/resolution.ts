import { posix } from "node:path";
import { listSome } from "../../base/words.js";
import type { Repo } from "../../context/repo.js";
import { changesBetween } from "../../git/objects.js";
import { maxTextMb } from "../../git/text.js";
import type { Layout } from "../worktree/layout.js";
import { hasNewMarkers } from "../worktree/markers.js";
import { conflictPaths, sides, type Versions, versionsOf } from "../worktree/versions.js";
import { droppedWork } from "./dropped.js";
import { markersLeft, type Problem, undecided } from "./reconciliation.js";

export interface ResolverInput {
  /** The paths that were staged with `git add`. */
  decided: string[];
  /** The agent's reasons for dropping something in a file. */
  reasons: { path: string; why: string }[];
}

export interface Verification {
  failed?: {
    check: "markers" | "duplicates" | "dropped-work";
    paths: string[];
    /** Shown to the agent of the next attempt. */
    problems: string[];
  };
  excused: { path: string; what: string; why: string }[];
}

/** Verifies a resolution without running any of the project's code. Stops at the first check that fails. */
export async function verifyResolution(
  repo: Repo,
  layout: Layout,
  tree: string,
  input: ResolverInput,
): Promise<Verification> {
  const { git } = repo;
  const edited = (await changesBetween(git, layout.provisional, tree)).map(({ path }) => path);
  const files = await versionsOf(git, layout, [...conflictPaths(layout), ...edited], tree);

  const open = [
    ...files.filter(hasMarkers).map(({ path }) => markersLeft(path)),
    ...(await undecided(git, layout.conflicts, tree, [...edited, ...input.decided])),
  ];
  if (open.length > 0) return { failed: failure("markers", open), excused: [] };

  const duplicates = await duplicatesIn(files);
  if (duplicates.length > 0) return { failed: failure("duplicates", duplicates), excused: [] };

  const excused: Verification["excused"] = [];
  const unexplained: Problem[] = [];
  for (const { path, what } of await droppedWork(layout, files)) {
    // A renamed file has several names.
    const names = layout.conflicts.find(({ paths }) => paths.includes(path))?.paths ?? [path];
    const reasons = input.reasons.filter((reason) => names.includes(posix.normalize(reason.path)) && reason.why.trim());
    if (reasons.length > 0) excused.push({ path, what, why: reasons.map(({ why }) => why.trim()).join(" ") });
    else unexplained.push({ path, text: `${path} has lost ${what}. Keep it, or give a reason for dropping it.` });
  }
  return unexplained.length > 0 ? { failed: failure("dropped-work", unexplained), excused } : { excused };
}

function failure(check: NonNullable<Verification["failed"]>["check"], problems: Problem[]): Verification["failed"] {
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
    if (!result?.text || result.text.length > maxTextMb * 2 ** 20) continue;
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
