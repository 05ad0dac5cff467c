import { readFileSync } from "node:fs";
import { quote } from "shlex";
import type { Edit } from "../../agents/hooks/edits.js";
import { statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Project } from "../../context/project.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { type Change, entryAt, type TreeEntry } from "../../git/objects.js";
import { describeScope } from "../../model/describe.js";
import { collisions } from "../../model/grants.js";
import { activeBase, type Task } from "../../model/task.js";
import { entriesFor, labelsOf } from "../../model/violation.js";
import { patternsOf } from "../../scope/describe.js";
import { mayWrite, writableSymbols } from "../../scope/judge.js";
import { isProtected } from "../../scope/match.js";
import { blockersOf, describeBlockers } from "../claims/refusal.js";
import { findStrays } from "../tasks/strays.js";

/** What an edit would change without leave. */
export interface Trespass {
  path: string;
  symbols?: string[];
  /** It is a symbol claim's file, and could not be judged by symbol. */
  wholeFile?: boolean;
}

/** The edits of one call to one file, in order. */
export interface FileEdits {
  file: string;
  path: string;
  edits: Edit[];
}

/** Undefined if the file is deleted, and null if the call does not show what it will hold. */
function textAfter(now: string | undefined, edits: Edit[]): string | undefined | null {
  let text = now;
  for (const { deletes, apply } of edits) {
    text = deletes ? undefined : apply?.(text);
    if (!deletes && text === undefined) return null;
  }
  return text;
}

export async function judgeEdits(
  project: Project,
  task: Task,
  slot: Slot,
  { file, path, edits }: FileEdits,
): Promise<Trespass | undefined> {
  const { rules } = project;
  const isClaimed = mayWrite(task.scope, path, rules);
  if (isClaimed && !writableSymbols(task.scope, path, rules)) return undefined;
  const git = gitIn(slot);
  // An ignored file is no part of the work.
  if (!isClaimed && (await git.run(["check-ignore", "-q", "--", `./${path}`], { exits: [0, 1, 128] })).code === 0)
    return undefined;

  const now = statOf(file)?.isFile() ? readFileSync(file, "utf8") : undefined;
  const after = textAfter(now, edits);
  if (after === null) return isClaimed ? undefined : { path };
  const before = await entryAt(project.git, activeBase(task) as string, path);
  const changeTo = async (input: string | undefined): Promise<Change[]> => {
    const id =
      input === undefined ? undefined : await git.line(["hash-object", "-w", `--path=${path}`, "--stdin"], { input });
    const entry: TreeEntry | undefined = id === undefined ? undefined : { mode: before?.mode ?? "100644", id };
    return id === before?.id ? [] : [{ path, before, after: entry }];
  };
  // Putting a file back as it was is always allowed.
  const change = await changeTo(after);
  if (!isClaimed) return change.length > 0 ? { path } : undefined;

  const judged = { ...task, unexcused: [] };
  const known = labelsOf(await findStrays(project, judged, await changeTo(now)));
  const [stray] = await findStrays(project, judged, change);
  const symbols = stray?.symbols?.filter((symbol) => !known.includes(`${path}#${symbol}`));
  // A file that was past judging by symbol, such as one with conflict markers, is left to the exit check.
  if (!stray || known.includes(path) || symbols?.length === 0) return undefined;
  return { path, symbols, wholeFile: !symbols };
}

/** Who is in the way and why, and how to ask for more. */
export async function explainTrespasses(project: Project, task: Task, trespasses: Trespass[]): Promise<string> {
  const { store, rules } = project;
  const head = `Ambit denied this edit: ${listSome(labelsOf(trespasses), 10)} is outside the claim of your task ${task.id}, which is ${describeScope(task.scope)}.`;
  const broken = trespasses
    .filter(({ wholeFile }) => wholeFile)
    .map(({ path }) => `You hold only symbols of ${path}, so every edit must leave it there, and parsing.`);
  const guarded = trespasses.filter(({ path }) => isProtected(path, rules)).map(({ path }) => path);
  if (guarded.length > 0)
    return `${head}\n${listSome(guarded)} is protected: only a person may claim it. Tell the user what should change there.`;

  const scope = entriesFor(trespasses);
  const found = collisions(
    { id: task.id, scope, standing: { kind: "holder" } },
    await store.claimsNear(task.target, scope),
    rules,
  );
  const flags = scope.flatMap(patternsOf).map((pattern) => `-w ${quote(pattern)}`);
  const widen = `Ambit's widen tool, or from the root: ambit widen ${task.id} ${flags.join(" ")} --why "REASON"`;
  const advice =
    found.length === 0
      ? [`It is free. If you need it, ask first, with ${widen}`]
      : [
          describeBlockers(found, await blockersOf(project, found)),
          `Do without it if you can. To tell them why you need it, and get it once it is free, use ${widen}`,
        ];
  return [
    head,
    ...broken,
    ...advice,
    "Do not write it from the shell instead: that is caught when you finish, and holds all of your work.",
  ].join("\n");
}
