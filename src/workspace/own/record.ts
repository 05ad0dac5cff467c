import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { joinNul } from "../../git/git.js";
import { privateCommit, setRefs } from "../../git/objects.js";
import { readReflog } from "../../git/reflog.js";
import { isOn, usesReftable } from "../../git/repository.js";
import { taskRef } from "../../model/task.js";
import type { Scope } from "../../scope/region.js";
import { resetGuard } from "../shared-refs/guard.js";
import { takeSnapshot } from "../snapshot.js";
import { checkedOut } from "./conversions.js";
import { targetRefs } from "./from-target.js";
import { contentMark, type Handover, indexMark, writeHandover } from "./handover.js";
import { namedPath } from "./left-out.js";
import { isProvided } from "./not-work.js";

/** Git LFS reports its own failures, and gives back what it was given. */
function filtersOf({ location }: Repo): string[] {
  const names = [...location.settings.keys()].flatMap((key) => /^filter\.(.+)\.(smudge|process)$/.exec(key)?.[1] ?? []);
  return [...new Set(names)].filter((name) => name !== "lfs");
}

/** Git goes on without a filter that is not marked as required, and leaves the file as it is stored. */
export async function nameFailingFilters({ repo, output }: Context<"repo" | "output">, slot: Slot, tree: string) {
  for (const name of filtersOf(repo)) {
    if (isOn(repo.location.settings, `filter.${name}.required`) || !/^[\w-]+$/.test(name)) continue;
    const [path] = await gitIn(slot).records(["ls-files", "-z", "--", `:(attr:filter=${name})`]);
    if (path && (await checkedOut(slot, path, `${tree}:${path}`)).failed)
      output.note(`The git filter "${name}" fails in Ambit's worktrees, so ${path} is there as git stores it.`);
  }
}

/** Records what a workspace holds before an agent works in it. Its files should be those of `tree`. With `isInUse`, a turn goes on in it. */
export async function recordHandover(
  ctx: Context<"repo" | "output">,
  slot: Slot,
  task: string,
  tree: string,
  { isInUse = false } = {},
): Promise<void> {
  const { git, location, store } = ctx.repo;
  if (!isInUse) resetGuard(slot);
  if (!usesReftable(slot.gitDir)) {
    // Git adds to a reflog that exists, even where reflogs are switched off.
    mkdirSync(join(slot.gitDir, "logs"), { recursive: true });
    appendFileSync(join(slot.gitDir, "logs", "HEAD"), "");
  }
  const files = [...(slot.copied ?? []), ...(slot.setup?.outputs ?? [])];
  const { agent, target } = await store.task(task);
  const logged: Record<string, number> = {};
  for (const ref of targetRefs(ctx.repo, target)) logged[ref] = (await readReflog(git, location.commonDir, ref)).length;
  const handover: Handover = {
    ...{ task, tree, logged, at: Date.now(), index: indexMark(slot) },
    earlierSteps: (await readReflog(gitIn(slot), slot.gitDir, "HEAD")).length,
    filters: filtersOf(ctx.repo).length > 0,
    provided: Object.fromEntries(files.map((path) => [path, contentMark(slot, path)]).filter(([, mark]) => mark)),
    stash: await readReflog(git, location.commonDir, "refs/stash"),
  };
  if (!agent) handover.branches = (await git.line(["for-each-ref", "--format=%(refname)", "refs/heads"])).split("\n");
  writeHandover(slot, handover);
  // Files can differ from a fresh checkout only if a filter or a set-up has just run.
  if (!handover.filters && !slot.process) return;

  const [snapshot] = await Promise.all([takeSnapshot(slot, tree), nameFailingFilters(ctx, slot, tree)]);
  if (snapshot.tree === tree) return;
  const commit = await privateCommit(git, snapshot.tree, [], `Handed to ${task}`);
  await setRefs(git, { [`${taskRef(task, "base")}-files/${commit}`]: commit });
  writeHandover(slot, { ...handover, altered: commit });
}

/** Warns at the start of a task that it has claimed a path which git ignores. */
export async function nameIgnoredClaims({ output }: Context<"output">, slot: Slot, scope: Scope): Promise<void> {
  const isNew = (path: string) => path && (!statOf(join(slot.path, path)) || isProvided(slot, path));
  const paths = scope
    .filter(({ mode }) => mode !== "read")
    .map(namedPath)
    .filter(isNew);
  if (paths.length === 0) return;
  const input = joinNul(paths.map((path) => `./${path}`));
  const ignored = await gitIn(slot).records(["check-ignore", "-z", "--stdin"], { input, exits: [0, 1, 128] });
  if (ignored.length > 0)
    output.note(
      `Git ignores ${listSome(ignored.map((path) => path.slice(2)))}, which lands only if it is added with \`git add -f\`.`,
    );
}
