/** How the scripted agent made its change. */
export const methods = ["applied", "merged", "forced", "repaired"] as const;
export type Method = (typeof methods)[number];

/**
 * The scripted agent, for `sh`. Its arguments are a commit, the seconds that a turn takes, and a file to which it adds
 * its method. It works while it sleeps, so that its own git commands do not make the turn longer.
 */
export const agentScript = `
commit=$1 seconds=$2 log=$3
sleep "$seconds" &
if [ -s "$log" ]; then
  method=repaired
  git grep -l '^<<<<<<< ' | while IFS= read -r file; do
    awk '/^[|][|][|][|][|][|][|]/ { base = 1 } /^(<<<<<<< |=======$|>>>>>>> )/ { base = 0; next } !base' "$file" > "$log.text"
    cat "$log.text" > "$file"
  done
else
  method=applied
  git diff-tree -p --binary "$commit^" "$commit" | git apply --cached --check || method=merged
  if ! git cherry-pick --no-commit "$commit"; then
    method=forced
    git reset -q --hard && git cherry-pick --no-commit -X theirs "$commit" || exit 1
  fi
fi
echo "$method" >> "$log"
wait
`;
