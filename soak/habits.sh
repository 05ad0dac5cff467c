# How the soak's agents use git. agent.sh includes this file.

# The committer's name tells the checker who made a commit or moved a ref. A git that was killed fails the turn.
agent_git() {
  GIT_COMMITTER_NAME="Soak agent" GIT_EDITOR=true git "$@"
  status=$?
  [ $status -le 128 ] || exit 1
  return $status
}

record_head() { head=$(git rev-parse HEAD) && record committed "$head"; }
commit() { agent_git add -A && agent_git commit -qm "$job" "$@" && record_head; }

# After a git that was cut off or met a conflict, the files are in no known state. So the agent goes back to its start.
start_over() {
  git_dir=$(git rev-parse --git-dir) && rm -f "$git_dir"/*.lock || exit 1
  [ ! -e "$git_dir/rebase-merge" ] || agent_git rebase --quit
  agent_git checkout -qf --detach "$(cat "$marks.start")" && agent_git clean -qfd || exit 1
}

# Each habit returns a failure only if it has to be tried again.
habit() {
  case $behavior in
    merges | merges-draft)
      add_all "$@" && commit && sleep 1 || return
      agent_git merge -q main || start_over
      ;;
    rebases)
      add_all "$@" && commit && sleep 1 || return
      if agent_git rebase -q main; then record_head; else start_over; fi
      ;;
    resets) add_all "$@" && commit && agent_git reset -q HEAD~ ;;
    squashes) add_all "$@" && commit && sleep 1 && agent_git reset -q --soft main ;;
    amends) echo "$job first try" >>"$1" && commit && rewrite "$1" '!/ first try$/' && add_all "$@" && commit --amend ;;
    branches) agent_git switch -qC "$job" && add_all "$@" && commit ;;
    experiments) echo "$job experiment" >>"$1" && commit && agent_git checkout -q --detach "$start" ;;
    walks-away) add_all "$@" && commit && agent_git checkout -q --detach "$start" ;;
    stashes)
      add_all "$@" && agent_git stash -qu && sleep 1 && agent_git stash pop -q || return
      for place; do has "$place" || record misses "$place" "$job"; done
      ;;
    pops-nothing) agent_git stash -q && { agent_git stash pop -q || true; } ;;
    # Ambit may refuse these, and then the agent goes on.
    takes-target) agent_git checkout -q main; add_all "$@"; commit || true ;;
    takes-branch) add_all "$@" && commit && { agent_git branch -f topic || true; } ;;
  esac
}

# An agent follows its habit until it has done so once to the end. Later turns only resolve and repair.
use_git() {
  case $behavior in
    merges | merges-draft | rebases | resets | squashes | amends | branches | experiments | walks-away) ;;
    stashes | pops-nothing | takes-target | takes-branch) ;;
    *) return ;;
  esac
  [ ! -e "$marks.habit" ] || return
  start=$(git rev-parse HEAD) && echo "$start" >"$draft" && mv "$draft" "$marks.start" || exit 1
  habit "$@" || exit 1
  record habit "$behavior"
  mv "$marks.start" "$marks.habit" || exit 1
}
