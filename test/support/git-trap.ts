import { delimiter, join } from "node:path";
import { writeFiles } from "./repo.js";

/**
 * Gives an environment whose `git` runs `script` in place of the first call whose arguments hold `words`. The script
 * has git's arguments, and these functions: `real` is git itself, `pause` gives the cue `trapped` and waits for the
 * cue `free`, and `die` ends the call's whole process group as `kill -9` does.
 */
export function gitTrap(repo, words, script) {
  const folder = join(repo.sandbox, "trap");
  writeFiles(folder, {
    git: `#!/bin/sh
real() { '${repo.sh("command -v git")}' "$@"; }
pause() { touch "$CUES/trapped"; await-cue free; }
die() { touch "$CUES/trapped"; kill -9 0; }
case "$*" in *'${words}'*)
  if mkdir "$CUES/sprung" 2>/dev/null; then ${script}
    exit
  fi
esac
exec '${repo.sh("command -v git")}' "$@"
`,
  });
  return { PATH: [folder, repo.env.PATH].join(delimiter) };
}
