#!/bin/sh
# The soak's check. It keeps its own record of the tree that was on disk, and of its verdict.
# BROKEN fails alone. Two lines `CLASH n` fail together, so that only a check of the merged tree can tell.
verdict=passed
cat src/*/* | awk '/^(BROKEN|<<<<<<<)/ || (/^CLASH/ && seen[$0]++) { print; bad = 1 } END { exit bad }' || verdict=failed
tree=$(git rev-parse 'HEAD^{tree}') && changes=$(git --no-optional-locks status --porcelain --ignored) || exit 2
[ -z "$changes" ] || tree=unclean
echo "$tree $verdict" >>"$SOAK_RECORDS/checks"
[ $verdict = passed ]
