import { quote } from "shlex";

// The shell scripts that stand between an agent's git and the refs that all worktrees share. They run for each of the
// agent's git commands, so they start as few processes as they can.

export interface GuardPlaces {
  /** The folder of these scripts. */
  folder: string;
  workspace: string;
  gitDir: string;
  commonDir: string;
  checkout: string;
  /** The target's full ref. */
  target: string;
  /** The real git. */
  git: string;
}

function preamble(places: GuardPlaces): string {
  return `#!/bin/sh
${Object.entries(places)
  .map(([name, value]) => `${name}=${quote(value)}`)
  .join("\n")}
log=$folder/log
record() { { echo "$*" >> "$log"; } 2>/dev/null; }
recorded() { grep -qxF "$*" "$log" 2>/dev/null; }
value() { "$git" rev-parse -q --verify "$1"; }
# A ref is the agent's if an agent gave it the value that it has now, under this name or before a rename. That may have
# been in an earlier task, since a script often uses one branch name every time.
all_sets=$commonDir/ambit/agent-refs
is_own() {
  [ "$1" != "$target" ] || return 1
  recorded "set $2 $1" && return
  [ "$(awk -v ref="$1" '$NF == ref { last = $1 } END { print last }' "$all_sets" 2>/dev/null)" = "$2" ] && return
  set -- "$2" $("$git" log -g -1 --no-show-signature --format=%gs "$1" -- 2>/dev/null)
  [ "$2" = Branch: ] && recorded "set $1 $4"
}
refuse() {
  echo "Ambit: $1 is shared with the user, so a task cannot change it. Commit in your workspace, on the detached HEAD or on a new branch. Ambit lands the work." >&2
  exit 1
}
`;
}

const referenceTransaction = `
[ "$1" != prepared ] || while read -r old new ref; do
  case $new in *[!0]*) ;; *) new= ;; esac
  case $ref in
    refs/remotes/* | refs/prefetch/* | refs/worktree/* | refs/bisect/* | refs/rewritten/*) continue ;;
    refs/*) ;;
    # A merge or a reset sets this before it changes any file.
    ORIG_HEAD) [ . -ef "$checkout" ] && refuse "The checkout $checkout"; continue ;;
    *) continue ;;
  esac
  if [ "$GIT_DIR" = "$folder/stash" ]; then
    [ -z "$new" ] || record "stashed $new"
    continue
  fi
  now=$(value "$ref")
  [ "$new" != "$now" ] || continue
  # \`git gc\` deletes the file of a ref that it has packed.
  [ -z "$new" ] && grep -qxF "$old $ref" "$commonDir/packed-refs" 2>/dev/null && continue
  if [ "$ref" = refs/stash ]; then
    [ . -ef "$checkout" ] && refuse "The checkout $checkout"
    if [ -n "$new" ]; then record "stashed $new"; record "shared $new"
    elif [ -n "$("$git" rev-list -g -1 refs/stash -- 2>/dev/null)" ]; then refuse "The stash"
    else record "dropped $now"
    fi
  elif [ -z "$now" ] && [ "$("$git" config --bool core.ignorecase)" = true ] &&
    twin=$("$git" for-each-ref --ignore-case --count=1 --format='%(refname)' "$ref") && [ -n "$twin" ]; then
    # On a disk that ignores case, the new ref's file would hide a packed ref that differs from it only in case.
    record "refused $new"
    refuse "$twin"
  elif [ -z "$now" ] || is_own "$ref" "$now"; then
    record "set $new $ref"
    { echo "$new $ref" >> "$all_sets"; } 2>/dev/null || :
  else
    [ -z "$new" ] || [ . -ef "$checkout" ] || record "refused $new"
    refuse "$ref"
  fi
done <<END || exit 1
$input
END
`;

/** Git has no hook that could refuse to check out a branch, so HEAD is detached from it afterwards. */
const postCheckout = `
if [ . -ef "$workspace" ] && ref=$("$git" symbolic-ref -q HEAD) && now=$(value HEAD) && ! is_own "$ref" "$now"; then
  "$git" update-ref --no-deref -m "checkout: detached by Ambit" HEAD "$now"
  echo "Ambit: $ref is shared with the user, so HEAD is detached at its commit. Commit here as usual." >&2
fi
`;

/** The receiving end of a push does not get the agent's settings, even if it is this repository. */
const prePush = `
while read -r _ _ ref old; do
  [ "$ref" != "$target" ] || refuse "$ref"
  case $old in *[!0]*) ;; *) continue ;; esac
  for here in "$workspace" "$checkout" "$commonDir"; do
    if [ "\${2#file://}" -ef "$here" ]; then is_own "$ref" "$old" || refuse "$ref"; fi
  done
done <<END || exit 1
$input
END
`;

const guards: Record<string, string> = {
  "reference-transaction": referenceTransaction,
  "post-checkout": postCheckout,
  "pre-push": prePush,
};

/** The hooks that a git command in a worktree can run. Each has to be passed on to the repository's own. */
export const hookNames = [
  ...Object.keys(guards),
  ...["applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"],
  ...["commit-msg", "post-commit", "pre-rebase", "post-merge", "post-rewrite", "post-index-change", "pre-auto-gc"],
  "sendemail-validate",
];

export function hookScript(name: string, places: GuardPlaces): string {
  const guard = guards[name] ?? "";
  const readsInput = guard.includes("$input");
  return `${preamble(places)}${readsInput ? "input=$(cat)\n" : ""}${guard}
# The place of the repository's own hooks is looked up once, and again if the config changes, as when husky is installed.
hooks=
[ "$folder/own-hooks" -nt "$commonDir/config" ] && read -r hooks < "$folder/own-hooks"
if [ -z "$hooks" ]; then
  hooks=$(GIT_CONFIG_PARAMETERS= "$git" config --type=path core.hooksPath) || hooks=$commonDir/hooks
  { printf '%s\\n' "$hooks" > "$folder/own-hooks"; } 2>/dev/null
fi
[ -x "$hooks/${name}" ] || exit 0
${readsInput ? `{ [ -z "$input" ] || printf '%s\\n' "$input"; } |` : "exec"} "$hooks/${name}" "$@"
`;
}

/**
 * Stands in for `git` on the agent's PATH. No hook runs before `git stash pop` takes the newest entry, whoever made it.
 * So `git stash` runs in a repository of its own, which shares the workspace's files, index and objects but no refs.
 */
export function gitScript(places: GuardPlaces): string {
  return `${preamble(places)}
# \`options\` and \`rest\` name the arguments before and after the command, for \`eval\`. They never hold their text.
at=0 options= command= rest= is_value= names_stash=
for word; do
  at=$((at + 1))
  if [ -n "$command" ]; then
    rest="$rest \\"\\\${$at}\\""
    case $word in stash@{[0-9]*}* | stash | stash[:^~]* | refs/stash*) names_stash=1 ;; esac
    continue
  fi
  case $is_value$word in
    -C | -c | --git-dir | --work-tree | --namespace | --config-env) is_value=v ;;
    -*) ;;
    *) [ -n "$is_value" ] || { command=$word; continue; }; is_value= ;;
  esac
  options="$options \\"\\\${$at}\\""
done
case $command$names_stash in stash | branch | *1) ;; *) exec "$git" "$@" ;; esac
eval "here=\\$(\\"\\$git\\" $options rev-parse --absolute-git-dir 2>/dev/null)"
[ "$here" -ef "$gitDir" ] && [ -w "$folder/stash" ] || exec "$git" "$@"

private() {
  GIT_DIR=$folder/stash GIT_WORK_TREE=$workspace GIT_INDEX_FILE=\${GIT_INDEX_FILE:-$gitDir/index} "$git" "$@"
}

if [ "$command" = branch ]; then
  # Git takes a branch's reflog away before it asks a hook about a rename, and does not ask about a copy.
  eval "set -- $rest \\"\\$@\\""
  moves= names=
  while [ $# -gt $at ]; do
    case $1 in -m | -M | --move | -C) moves=$1 ;; -*) ;; *) names="$names $1" ;; esac
    shift
  done
  [ "$moves" != -C ] || names=\${names##* }
  set -f
  [ -z "$moves" ] || for name in $names; do
    now=$(cd "$workspace" && value "refs/heads/$name") || continue
    (cd "$workspace" && is_own "refs/heads/$name" "$now") || refuse "refs/heads/$name"
  done
  exec "$git" "$@"
fi

if [ "$command" != stash ]; then
  is_path= previous=
  for word; do
    shift
    case $is_path$previous in -m | --message | -e | --grep | -b | -c | path*) ;; *)
      name=\${word%%[:^~]*}
      case $command:$word in diff:stash | show:stash | checkout:stash | *:stash@{[0-9]*}* | *:stash[:^~]* | *:refs/stash*)
        if id=$(private rev-parse -q --verify "$name" 2>/dev/null); then word=$id\${word#"$name"}; fi ;;
      esac ;;
    esac
    [ "$word" != -- ] || is_path=path
    previous=$word
    set -- "$@" "$word"
  done
  exec "$git" "$@"
fi

head=$("$git" --git-dir="$gitDir" rev-parse -q --verify HEAD) || exec "$git" "$@"
echo "$head" > "$folder/stash/HEAD"
# An autostash that does not apply is put on the shared stash by git itself.
sed -n 's/^shared //p' "$log" 2>/dev/null | while read -r id; do
  entry=$("$git" --git-dir="$gitDir" log -g --format='%H %gd' refs/stash -- 2>/dev/null | sed -n "s/^$id //p")
  [ -n "$entry" ] && private stash store -m autostash "$id" && (cd "$workspace" && "$git" stash drop -q "$entry")
done
eval "set -- $rest \\"\\$@\\""
first=$1 name=$2 entry=$3 count=$(($# - at))
shift $count
if [ "$first" = branch ] && [ $count -gt 1 ]; then
  [ $count -gt 2 ] || entry=stash@{0}
  case $entry in *[!0-9]*) ;; *) entry=stash@{$entry} ;; esac
  start=$(private rev-parse --verify "$entry^") && (cd "$workspace" && "$git" checkout -b "$name" "$start") || exit
  echo "$start" > "$folder/stash/HEAD"
  set -- -C "$workspace" stash pop --index "$entry"
  first=pop
fi
case $first in pop | apply) ;; *) private "$@"; exit ;; esac
entry=stash@{0}
for word; do
  case $word in stash@{*) entry=$word ;; "" | *[!0-9]*) ;; *) entry=stash@{$word} ;; esac
done
id=$(private rev-parse -q --verify "$entry" 2>/dev/null)
private "$@" || exit
record "applied $id"
`;
}

/** Some agent CLIs run each command in a login shell, whose profile may replace the PATH. Bash reads this after that. */
export function bashEnvScript({ folder }: GuardPlaces): string {
  return `[ -z "\${AMBIT_BASH_ENV-}" ] || . "$AMBIT_BASH_ENV"
if shopt -q login_shell; then PATH=${quote(`${folder}/bin`)}:$PATH\${AMBIT_TURN_PATH:+:$AMBIT_TURN_PATH}; fi
`;
}
