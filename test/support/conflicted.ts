import { rmSync } from "node:fs";
import { join } from "node:path";
import { planOf } from "../../src/app/resolve/strategies.js";
import { verifyResolution } from "../../src/conflicts/verify/resolution.js";
import { hunksOf } from "../../src/conflicts/worktree/hunks.js";
import { layOut } from "../../src/conflicts/worktree/layout.js";
import { Git } from "../../src/git/git.js";
import { editTree } from "../../src/git/objects.js";
import { writeTextBlob } from "../../src/git/text.js";
import { scratchRepo } from "./repo.js";

/** `null` deletes a file. */
type Files = Record<string, string | null>;

export function commitOn(repo, parent: string, files: Files): string {
  repo.git("checkout", "-q", "--detach", parent);
  for (const [path, text] of Object.entries(files)) {
    if (text === null) rmSync(join(repo.root, path));
    else repo.write({ [path]: text });
  }
  repo.commit({});
  return repo.tip("HEAD");
}

export function conflicted(base: Files, current: Files, incoming: Files) {
  const repo = scratchRepo(base);
  return laidOut(repo, commitOn(repo, "main", current), commitOn(repo, "main", incoming));
}

/** A merge, and what Ambit makes of the files that a resolver writes in it. */
export async function laidOut(repo, current: string, incoming: string) {
  const git = new Git(repo.root);

  const base = repo.git("merge-base", current, incoming);
  const layout = await layOut({ repo: { git } }, "K-test", { base, current, incoming }, false, { runTools: false });
  const treeWith = async (files: Files) => {
    const edits = Object.entries(files).map(async ([path, text]) => ({
      path,
      entry: text === null ? undefined : { mode: "100644", id: await writeTextBlob(git, text) },
    }));
    return editTree(git, layout.provisional, await Promise.all(edits));
  };
  return {
    hunks: () => hunksOf(git, layout),
    plan: async (files: Files, decided?: string[]) => planOf(git, layout, await treeWith(files), decided),
    review: async (files: Files, given = {}) =>
      verifyResolution({ git }, layout, await treeWith(files), { decided: [], reasons: [], ...given }),
  };
}
