import type { Git } from "../../git/git.js";

const minTellingLines = 3;

/**
 * Whether an agent could have written the change from `from` to `to` by chance. One that adds the import which the user
 * has stashed has not taken the stash, and its work would break without that line.
 */
export async function couldBeChance(git: Git, from: string, to: string): Promise<boolean> {
  const records = await git.records(["diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to]);
  // Git counts no lines in a binary file.
  const added = records.map((record) => (record.startsWith("-") ? Infinity : Number.parseInt(record, 10)));
  return added.reduce((sum, lines) => sum + lines, 0) < minTellingLines;
}
