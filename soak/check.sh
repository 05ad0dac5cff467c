#!/bin/sh
# The soak's check. It records the tree that was on disk, and its verdict.
# One `BROKEN` line fails. Two equal `CLASH n` lines fail together, which only a check of the merged tree can detect.
verdict=passed
cat src/*/* | awk '/^(BROKEN|<<<<<<<)/ || (/^CLASH/ && seen[$0]++) { print; bad = 1 } END { exit bad }' || verdict=failed
tree=$(git rev-parse 'HEAD^{tree}') && changes=$(git --no-optional-locks status --porcelain --ignored) || exit 2
[ -z "$changes" ] || tree=unclean
echo "$tree $verdict" >>"$SOAK_RECORDS/checks"
[ $verdict = passed ]
