#!/bin/sh
# The soak's agent: agent.sh JOB BEHAVIOR ANCHOR EXTRA PLACE...
# It adds one unique line to each PLACE, a path or path#symbol, and records that it did.
# BEHAVIOR says what it does to EXTRA, or how it uses git (see habits.sh).
job=$1 behavior=$2 anchor=$3 extra=$4
shift 4
draft=$SOAK_RECORDS/../drafts/$$
marks=$SOAK_RECORDS/../once/$job

record() { echo "$AMBIT_TASK $*" >>"$SOAK_RECORDS/agents"; }
first_time() { [ ! -e "$marks.$1" ] && : >"$marks.$1"; }

# Files are replaced atomically, so that killing the agent cannot itself lose a line.
rewrite() {
  file=$1
  shift
  awk "$@" "$file" >"$draft" && mv "$draft" "$file" || exit 1
}

# Sets `file` to the file of a place. The job's line may have moved with a rename.
locate() {
  file=${1%#*}
  [ -e "$file" ] || ! grep -qsxF "$job $1" "$file.moved" || file=$file.moved
}

has() { locate "$1" && grep -qsxF "$job $1" "$file"; }

# Keeps the lines of both sides of a conflict, except those that one side has taken out, such as a released parent's.
resolve() {
  record resolves "$file"
  rewrite "$file" '
    /^<<<<<<</ { part = 1; count = 0; split("", has); next }
    part && /^\|\|\|\|\|\|\|/ { part = 2; next }
    part && /^=======/ { part = 3; next }
    part && /^>>>>>>>/ {
      for (n = 0; n < count; n++) if (!has[2, kept[n]] || (has[1, kept[n]] && has[3, kept[n]])) print kept[n]
      part = 0
      next
    }
    part { has[part, $0] = 1; if (part != 2) kept[count++] = $0; next }
    { print }'
}

# It also resolves a conflict in the file.
add() {
  locate "$1"
  case $1 in *#s*) at=${1##*#s} ;; *) at=$anchor ;; esac
  if [ ! -e "$file" ]; then
    mkdir -p "${file%/*}" && echo "$job $1" >"$draft" && mv "$draft" "$file" || exit 1
  else
    ! grep -q '^<<<<<<<' "$file" || resolve
    rewrite "$file" -v line="$job $1" -v anchor="anchor $at" \
      '!seen[$0]++ { print } $0 == anchor && !seen[line]++ { print line }'
  fi
  record wrote "$1" "$job"
}

add_all() { for place; do add "$place"; done; }

# Gives the user ten seconds, or as many as given, to act and leave this mark (see meanwhile.ts and family.ts).
wait_for() { for _ in $(seq $((${2:-10} * 5))); do [ -e "$marks.$1" ] || sleep 0.2; done; }

has_note() { grep -qsF "Note from the reviewer" "$AMBIT_PROMPT_FILE" && : >"$marks.noted"; }

# Sets `name` to TASK:PID:START, or fails if that process has ended.
name_process() {
  { read -r stat <"/proc/$2/stat"; } 2>/dev/null || return
  name=$1:$2
  set -- ${stat##*) }
  name=$name:${20}
  [ "$1" != Z ]
}

# Records which agents are alive. All are listed before any is looked at, so those that it finds ran at the same moment.
record_others() {
  name_process "$AMBIT_TASK" $$ && own=$name alive=$name && : >"$SOAK_RECORDS/../running/$own" || exit 1
  set --
  for entry in "$SOAK_RECORDS"/../running/*; do
    other=${entry##*/}
    pid=${other#*:}
    [ "$other" != "$own" ] || continue
    if name_process "${other%%:*}" "${pid%:*}" && [ "$name" = "$other" ]; then alive="$alive $other"; else set -- "$@" "$entry"; fi
  done
  echo "$alive" >>"$SOAK_RECORDS/together"
  rm -f "$@"
}

# If the supervisor has died already, the parent is a process that is not the soak's.
kill_supervisor() {
  [ $PPID -gt 1 ] && grep -qF "${SOAK_RECORDS%/*}/build/" /proc/$PPID/cmdline && record kills $PPID && kill -9 $PPID
}

. "$SOAK_RECORDS/../habits.sh"

if [ "$behavior" = undoes ]; then
  for place; do
    add "$place"
    rewrite "$file" -v line="$job $place" '$0 != line'
  done
  exit 0
fi

[ "$SOAK_BY_HAND" ] || { record started $$ && record_others; }
if [ -e "$marks.start" ]; then
  start_over
elif [ "$behavior" != walks-away ]; then
  # Record lost lines first, because writing them again would hide the loss.
  for place; do
    ! grep -qsxF "$AMBIT_TASK wrote $place $job" "$SOAK_RECORDS/agents" || has "$place" || record misses "$place" "$job"
  done
fi

case $behavior in
  renames) [ ! -e "$extra" ] || [ -e "$1" ] || { record renames "$extra" "$1" && mv "$extra" "$1"; } || exit 1 ;;
  takes-target | breaks-unwatched | merges-draft) first_time ready && wait_for go ;;
esac
use_git "$@"
[ "$behavior" != walks-away ] || exit 0
add_all "$@"
# An undeclared file that a person allowed may have a conflict too.
! grep -qs '^<<<<<<<' "$extra" || add "$extra"

case $behavior in
  commits) commit ;;
  forces) git add -f "$@" || exit 1 ;;
  strays | strays-allowed | symbol-strays) first_time stray && add "$extra" ;;
  strays-again) add "$extra" ;;
  allows-itself) first_time stray && add "$extra" && ambit propose --json >/dev/null; ambit allow --json >/dev/null ;;
  widens) record widens "$extra" && ambit widen -w "$extra" --why "$job asks" --json >/dev/null && add "$extra" ;;
  widens-late) first_time stray && add "$extra" && record widens "$extra" && ambit widen -w "$extra" --why "$job asks" ;;
  lands-itself) ambit land --json >/dev/null ;;
  breaks-once) if first_time break; then record adds BROKEN && echo BROKEN >>"$1"; else rewrite "$1" '!/^BROKEN$/'; fi ;;
  breaks | breaks-unwatched) first_time break && record adds BROKEN && echo BROKEN >>"$1" ;;
  clashes) first_time clash && record adds CLASH "$extra" && echo "CLASH $extra" >>"$1" ;;
  reviewed-noted) has_note && job=$job-note && add "$1" ;;
  reviewed-broken) has_note && record adds BROKEN && echo BROKEN >>"$1" ;;
  reviewed-child) first_time ready && wait_for go 60 ;;
  holds-up) wait_for go 120 ;;
  passes-last) : >"${marks%/*}/$extra.go" ;;
  fails) exit 3 ;;
  fails-once) first_time fail && exit 3 ;;
  kills-supervisor) first_time kill && kill_supervisor ;;
  slow | comes-first) sleep 2 ;;
  # The soak kills the supervisor now, and this turn goes on until Ambit ends it.
  loses-supervisor) first_time ready && wait_for end ;;
  # The commit that it merged is dropped from the target, in half of these jobs before the work is proposed.
  merges-draft) [ $((anchor % 2)) = 0 ] || wait_for rewritten ;;
  follows-rename) for _ in $(seq 16); do git cat-file -e "main:$1.moved" 2>/dev/null && break; sleep 0.5; done ;;
esac
exit 0
