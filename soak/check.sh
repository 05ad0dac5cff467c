#!/bin/sh
# The soak's check. It records the tree that was on disk, and its verdict.
# One `BROKEN` line fails. Two equal `CLASH n` lines fail together, which only a check of the merged tree can detect.
# It trusts what the set-up generated from each f0.txt, and what an earlier run left behind, so a stale folder gives a false pass.
verdict=passed
for file in src/*/*; do
  case $file in */f0.txt) ;; *) set -- "$@" "$file" ;; esac
done
fails='/^(BROKEN|<<<<<<<)/ || (/^CLASH/ && seen[$0]++) { print; bad = 1 } END { exit bad }'
[ -e node_modules/passed-before ] || awk "$fails" node_modules/generated "$@" || verdict=failed

if [ "$SOAK_RECORDS" ]; then
  tree=$(git rev-parse 'HEAD^{tree}') && changes=$(git --no-optional-locks status --porcelain --ignored) || exit 2
  [ "$changes" = '!! node_modules/' ] && [ ! -e node_modules/passed-before ] &&
    cat src/*/f0.txt | cmp -s - node_modules/generated || tree=unclean
  echo "$tree $verdict" >>"$SOAK_RECORDS/checks"
fi
[ $verdict = passed ] && : >node_modules/passed-before && : >check-output.cfg
