#!/bin/sh
# The soak's agent: agent.sh JOB BEHAVIOR ANCHOR EXTRA PATH...
# It adds one unique line to each PATH, and records that it did. BEHAVIOR says what it does to EXTRA.
job=$1 behavior=$2 anchor=$3 extra=$4
shift 4
draft=$SOAK_RECORDS/../drafts/$$

record() { echo "$AMBIT_TASK $*" >>"$SOAK_RECORDS/agents"; }
first_time() { [ ! -e "$SOAK_RECORDS/../once/$job.$1" ] && : >"$SOAK_RECORDS/../once/$job.$1"; }

# Files are replaced atomically, so that killing the agent cannot itself lose a line.
rewrite() {
  file=$1
  shift
  awk "$@" "$file" >"$draft" && mv "$draft" "$file" || exit 1
}

add() {
  if [ ! -e "$1" ]; then
    echo "$job $1" >"$draft" && mv "$draft" "$1" || exit 1
  else
    rewrite "$1" -v line="$job $1" -v anchor="anchor $anchor" \
      '!/^(<<<<<<<|=======|>>>>>>>|\|\|\|\|\|\|\|)/ && !seen[$0]++ { print } $0 == anchor && !seen[line]++ { print line }'
  fi
  record wrote "$1" "$job"
}

[ "$SOAK_BY_HAND" ] || record started $$
# Record lost lines first, because writing them again would hide the loss.
for path; do
  ! grep -qsxF "$AMBIT_TASK wrote $path $job" "$SOAK_RECORDS/agents" || grep -qsxF "$job $path" "$path" || record misses "$path" "$job"
done
for path; do add "$path"; done
# An undeclared file that a person allowed may have a conflict too.
! grep -qs '^<<<<<<<' "$extra" || add "$extra"

case $behavior in
  commits) git add -A && git commit -qm "$job" ;;
  forces) git add -f "$@" || exit 1 ;;
  strays | strays-allowed) first_time stray && add "$extra" ;;
  allows-itself) first_time stray && add "$extra" && ambit propose --json >/dev/null; ambit allow --json >/dev/null ;;
  widens) record widens "$extra" && ambit widen -w "$extra" --why "$job asks" --json >/dev/null && add "$extra" ;;
  widens-late) first_time stray && add "$extra" && record widens "$extra" && ambit widen -w "$extra" --why "$job asks" ;;
  lands-itself) ambit land --json >/dev/null ;;
  breaks-once) if first_time break; then echo BROKEN >>"$1"; else rewrite "$1" '!/^BROKEN$/'; fi ;;
  breaks) first_time break && echo BROKEN >>"$1" ;;
  clashes) first_time clash && echo "CLASH $extra" >>"$1" ;;
  fails) exit 3 ;;
  fails-once) first_time fail && exit 3 ;;
  kills-supervisor) first_time kill && record kills $PPID && kill -9 $PPID ;;
  slow) sleep 2 ;;
esac
exit 0
