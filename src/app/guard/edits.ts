import { readFileSync } from "node:fs";
import { quote } from "shlex";
import type { Edit } from "../../agents/hooks/edits.js";
import { statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { type Change, entryAt, type TreeEntry } from "../../git/objects.js";
import { describeScope } from "../../model/describe/task.js";
import { collisions } from "../../model/grants.js";
import { canBeCarried } from "../../model/stack/facts.js";
import { activeBase, type Task } from "../../model/task.js";
import { entriesFor, labelsOf } from "../../model/violation.js";
import { patternsOf } from "../../scope/describe.js";
import { mayWrite, writableSymbols } from "../../scope/judge.js";
import { isProtected } from "../../scope/match.js";
import { blockersOf, describeBlockers } from "../claims/refusal.js";
import { sharersInTheWay } from "../claims/stack/shared.js";
import { whenLent } from "../claims/widen-options.js";
import { findStrays } from "../tasks/strays.js";

/** What an edit would change without permission. */
export interface DeniedEdit {
  path: string;
  symbols?: string[];
  /** The task holds only symbols of this file, and the edit could not be judged by symbol. */
  wholeFile?: boolean;
}

/** The edits of one call to one file, in order. */
export interface FileEdits {
  file: string;
  path: string;
  edits: Edit[];
}

/** Returns the text after the edits: undefined if the file is deleted, null if the call does not show the result. */
function textAfter(now: string | undefined, edits: Edit[]): string | undefined | null {
  let text = now;
  for (const { deletes, apply } of edits) {
    text = deletes ? undefined : apply?.(text);
    if (!deletes && text === undefined) return null;
  }
  return text;
}

export async function judgeEdits(
  ctx: Context<"repo" | "settings" | "output">,
  task: Task,
  slot: Slot,
  { file, path, edits }: FileEdits,
): Promise<DeniedEdit | undefined> {
  const { rules } = ctx.settings;
  const isClaimed = mayWrite(task.scope, path, rules);
  if (isClaimed && !writableSymbols(task.scope, path, rules)) return undefined;
  const git = gitIn(slot);
  // An ignored file is not part of the work.
  if (!isClaimed && (await git.run(["check-ignore", "-q", "--", `./${path}`], { exits: [0, 1, 128] })).code === 0)
    return undefined;

  const now = statOf(file)?.isFile() ? readFileSync(file, "utf8") : undefined;
  const after = textAfter(now, edits);
  if (after === null) return isClaimed ? undefined : { path };
  const before = await entryAt(ctx.repo.git, activeBase(task) as string, path);
  const changeTo = async (input: string | undefined): Promise<Change[]> => {
    const id =
      input === undefined ? undefined : await git.line(["hash-object", "-w", `--path=${path}`, "--stdin"], { input });
    const entry: TreeEntry | undefined = id === undefined ? undefined : { mode: before?.mode ?? "100644", id };
    return id === before?.id ? [] : [{ path, before, after: entry }];
  };
  // Restoring a file to its original content is always allowed.
  const change = await changeTo(after);
  if (!isClaimed) return change.length > 0 ? { path } : undefined;

  const judged = { ...task, unexcused: [] };
  const known = labelsOf(await findStrays(ctx, judged, await changeTo(now)));
  const [stray] = await findStrays(ctx, judged, change);
  const symbols = stray?.symbols?.filter((symbol) => !known.includes(`${path}#${symbol}`));
  // If the file already could not be judged by symbol (it has conflict markers, say), the exit check judges it.
  if (!stray || known.includes(path) || symbols?.length === 0) return undefined;
  return { path, symbols, wholeFile: !symbols };
}

/** Explains a denied edit: which tasks hold the paths and why, and how to widen the claim. */
export async function explainDeniedEdits(
  ctx: Context<"repo" | "settings" | "caller">,
  task: Task,
  deniedEdits: DeniedEdit[],
): Promise<string> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const head = `Ambit denied this edit: ${listSome(labelsOf(deniedEdits), 10)} is outside the claim of your task ${task.id}, which is ${describeScope(task.scope)}.`;
  const broken = deniedEdits
    .filter(({ wholeFile }) => wholeFile)
    .map(
      ({ path }) =>
        `You hold only symbols of ${path}, so after every edit the file must still exist, and parsing it must succeed.`,
    );
  const guarded = deniedEdits.filter(({ path }) => isProtected(path, rules)).map(({ path }) => path);
  if (guarded.length > 0)
    return `${head}\n${listSome(guarded)} is protected: only a person may claim it. Tell the user what should change there.`;

  const scope = entriesFor(deniedEdits);
  const holders = collisions(
    { id: task.id, scope, standing: { kind: "holder" } },
    await store.claimsNear(task.target, scope),
    rules,
  );
  const sharers = task.sharesWith && (await sharersInTheWay(ctx, task, scope));
  const found = holders.length === 0 && sharers ? sharers(task, await store.openTasks()) : holders;
  const flags = scope.flatMap(patternsOf).map((pattern) => `-w ${quote(pattern)}`);
  const widen = `Ambit's widen tool, or from the root: ambit widen ${task.id} ${flags.join(" ")} --why "REASON"`;
  const advice =
    found.length === 0
      ? [`It is free. If you need it, ask first, with ${widen}`]
      : [
          describeBlockers(found, await blockersOf(ctx, found)),
          ...(canBeCarried(task)
            ? [
                `Avoid changing it if you can. If you need it, ask with wait, using ${widen} --wait`,
                `You then get it together with their work, ${whenLent(task, found)}. End your turn if the reply says so.`,
              ]
            : [
                `Avoid changing it if you can. To tell them why you need it, or to get it once it is free, use ${widen}`,
              ]),
        ];
  return [
    head,
    ...broken,
    ...advice,
    "Do not write it from the shell instead: Ambit detects that when you finish, and then none of your work lands until a person decides.",
  ].join("\n");
}
