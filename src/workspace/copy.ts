import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText, statOf } from "../base/files.js";
import type { Context } from "../context/context.js";
import { gitIn, type Slot } from "../context/slots.js";
import { Git, joinNul } from "../git/git.js";
import { withScratchFolder } from "../git/objects.js";

export interface Copies {
  /** The checkout that has the files. */
  from: string;
  files: string[];
  /** A hash of the files' names and contents. */
  fingerprint: string;
}

/** The untracked files of the checkout that match these lines of a `.gitignore`. */
function untrackedMatching(git: Git, lines: string[]): Promise<string[]> {
  if (lines.length === 0) return Promise.resolve([]);
  return withScratchFolder((folder) => {
    writeFileSync(join(folder, "patterns"), `${lines.join("\n")}\n`);
    return git.records(["ls-files", "-z", "--others", "--ignored", `--exclude-from=${join(folder, "patterns")}`]);
  });
}

/** The files that `copy` and `.worktreeinclude` list. `.worktreeinclude` applies only to files that git ignores. */
export async function filesToCopy({ repo, settings }: Context<"repo" | "settings">): Promise<Copies> {
  // The files go with the config that lists them.
  const checkout = settings.source?.checkout ?? repo.checkout;
  const git = new Git(checkout);
  const { config } = settings;
  const listed = await untrackedMatching(
    git,
    config.copy.map((path) => `/${path.replace(/^\.\//, "")}`),
  );
  const included = await untrackedMatching(git, readText(join(checkout, ".worktreeinclude"))?.split(/\r?\n/) ?? []);
  const ignored =
    included.length === 0
      ? []
      : await git.records(["check-ignore", "-z", "--stdin"], { input: joinNul(included), exits: [0, 1] });
  const files = [...new Set([...listed, ...ignored])].filter((file) =>
    statSync(join(checkout, file), { throwIfNoEntry: false })?.isFile(),
  );
  const hash = createHash("sha256");
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(checkout, file)));
  return { from: checkout, files, fingerprint: hash.digest("hex") };
}

/** Copies the file that a link points to, not the link, so that an agent's edit cannot change the user's file. */
export async function copyInto(slot: Slot, { from, files }: Copies): Promise<string[]> {
  // Never overwrite a tracked file.
  const present = files.filter((file) => statOf(join(slot.path, file)));
  const tracked = new Set(present.length === 0 ? [] : await gitIn(slot).records(["ls-files", "-z"]));
  // Never copy through a link in the tree, because it could point to the source file itself.
  const isBlocked = (folder: string): boolean =>
    folder !== "." && (statOf(join(slot.path, folder))?.isDirectory() === false || isBlocked(dirname(folder)));
  const isFolder = (file: string) => statOf(join(slot.path, file))?.isDirectory();
  const wanted = files.filter((file) => !tracked.has(file) && !isBlocked(dirname(file)) && !isFolder(file));
  for (const file of wanted) {
    const destination = join(slot.path, file);
    mkdirSync(dirname(destination), { recursive: true });
    rmSync(destination, { force: true });
    copyFileSync(join(from, file), destination);
  }
  return wanted;
}
