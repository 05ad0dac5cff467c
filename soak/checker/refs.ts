import { committers } from "../records.js";
import { type Evidence, type Finding, git, habits, lines } from "./evidence.js";

// The refs that a workspace shares with its user's checkout.

const sharedBranches = ["main", "topic", "unconfigured"];

function pathOf({ clones }: Evidence, name: string): string {
  return clones.find((path) => path.includes(`/machines/${name}/`)) as string;
}

function tipOf(clone: string, branch: string): string {
  return git(clone, ["for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`]).trim();
}

/** Promise 4. A reflog names whoever moved the branch, even if it was moved back. */
export function noAgentMovesSharedRefs(evidence: Evidence): Finding {
  const violations = evidence.clones.flatMap((clone) =>
    sharedBranches
      .filter((branch) => tipOf(clone, branch))
      .flatMap((branch) => lines(git(clone, ["reflog", "show", "--format=%gn moved %gD: %gs", `refs/heads/${branch}`])))
      .filter((move) => move.startsWith(committers.agent)),
  );
  const cases = { "tries at the target": habits(evidence, "takes-target") };
  return { cases: { ...cases, "at a user's branch": habits(evidence, "takes-branch") }, violations };
}

/** Promise 5. The stash list has each stash that the user kept, and nothing else. Each branch is where they left it. */
export function stashesAndBranchesWhole(evidence: Evidence): Finding {
  const { user, clones } = evidence;
  const dropped = user.flatMap((entry) => (entry.did === "drop-stash" ? entry.line : []));
  const stashed = user.flatMap((entry) => (entry.did === "edit" && entry.fate === "stashed" ? entry : []));
  const stashes = clones.flatMap((clone) => {
    const kept = stashed.filter((it) => pathOf(evidence, it.clone) === clone && !dropped.includes(it.line));
    const content = lines(git(clone, ["stash", "list", "-p", "--format="]));
    const owners = lines(git(clone, ["stash", "list", "--format=%cn: %gs"]));
    return [
      ...kept.flatMap(({ line }) => (content.includes(`+${line}`) ? [] : `The user's stash of "${line}" is gone.`)),
      ...owners.flatMap((owner) => (owner.startsWith(committers.user) ? [] : `The user's stash list has ${owner}`)),
    ];
  });

  const branches = new Map(user.flatMap((it) => (it.did === "branch" ? [[`${it.clone} ${it.branch}`, it]] : [])));
  const moved = [...branches.values()].flatMap(({ clone, branch, commit }) =>
    tipOf(pathOf(evidence, clone), branch) === commit ? [] : `The branch ${branch} of ${clone} is not at ${commit}.`,
  );
  const cases = {
    "stashes by users": stashed.length,
    "by agents": habits(evidence, "stashes"),
    "with nothing to save": habits(evidence, "pops-nothing"),
    branches: branches.size,
  };
  return { cases, violations: [...stashes, ...moved] };
}
