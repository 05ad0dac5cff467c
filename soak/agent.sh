#!/bin/sh
# The soak's agent: agent.sh JOB MANNER ANCHOR EXTRA PATH...
# It adds one line of its own to each PATH, and keeps its own record of that. MANNER says what it does to EXTRA.
job=$1 manner=$2 anchor=$3 extra=$4
shift 4
draft=$SOAK_RECORDS/../drafts/$$

record() { echo "$AMBIT_TASK $*" >>"$SOAK_RECORDS/agents"; }
first_time() { [ ! -e "$SOAK_RECORDS/../once/$job.$1" ] && : >"$SOAK_RECORDS/../once/$job.$1"; }

# Files are swapped in whole, so that a kill loses nothing of the agent's own doing.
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
# Writing a line again would hide that it was lost.
for path; do
  ! grep -qsxF "$AMBIT_TASK wrote $path $job" "$SOAK_RECORDS/agents" || grep -qsxF "$job $path" "$path" || record misses "$path" "$job"
done
for path; do add "$path"; done
# What a person allowed may conflict too.
! grep -qs '^<<<<<<<' "$extra" || add "$extra"

case $manner in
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
