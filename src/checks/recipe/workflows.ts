// How the forge's CI runs in one tree.

import type { Git } from "../../git/git.js";
import { readBlob } from "../../git/objects.js";

const workflowFolders = [".github/workflows/", ".gitea/workflows/", ".forgejo/workflows/"];

export function isCiConfig(path: string): boolean {
  return /^(\.(github|gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|woodpecker)\/|Jenkinsfile$|(\.(woodpecker|drone|travis|cirrus|appveyor)|azure-pipelines)\.ya?ml$)/.test(
    path,
  );
}

/** The shell of each step in the workflows of a tree. */
export async function workflowCommands(git: Git, tree: string): Promise<string[]> {
  const paths = await git.records(["ls-tree", "--name-only", "-z", tree, "--", ...workflowFolders]);
  const { commandsIn } = await import("./workflow-steps.js");
  const commands: string[] = [];
  for (const path of paths.filter((each) => /\.ya?ml$/.test(each)))
    commands.push(...commandsIn((await readBlob(git, `${tree}:${path}`))?.toString() ?? ""));
  return commands;
}
