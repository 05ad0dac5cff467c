import { dirname, join } from "node:path";
import { requireSandbox } from "../../../agents/sandbox.js";
import { UserError } from "../../../base/errors.js";
import { statOf } from "../../../base/files.js";
import { hiddenPart } from "../../../context/home.js";
import type { Repo } from "../../../context/repo.js";
import { requireIdentity } from "../../../git/repository.js";
import type { Finding } from "../../../model/outcome.js";
import { workspacesFolder } from "../../../workspace/worktree.js";
import { type Probe, warning } from "./probe.js";

async function gitVersion({ git }: Repo): Promise<string> {
  const [version = "", major, minor] = /(\d+)\.(\d+)\S*/.exec(await git.line(["version"])) ?? [];
  if (Number(major) * 1000 + Number(minor) >= 2039) return version;
  throw new UserError("old-git", `Git ${version} is too old.`, ["Install git 2.39 or later."]);
}

async function workspaces(repo: Repo): Promise<string | Finding[]> {
  const folder = workspacesFolder(repo);
  const risks: string[] = [];
  for (let above = folder; above !== dirname(above); above = dirname(above)) {
    if (statOf(join(above, "node_modules")))
      risks.push(`Node can load packages from ${above}/node_modules there, which may hide a missing dependency.`);
  }
  const hidden = hiddenPart(folder);
  if (hidden && !hiddenPart(repo.checkout))
    risks.push(
      `${hidden} is a hidden folder, and some tests fail below one. If yours do, run \`ambit gc\` and set AMBIT_HOME.`,
    );
  return risks.length > 0 ? [warning("workspaces", [folder, ...risks].join("\n"))] : folder;
}

/** Only `--sandbox` needs the sandbox, so a missing sandbox is not reported as a problem. */
function sandbox(): Promise<string> {
  return requireSandbox().then(
    () => "bubblewrap works, so --sandbox can be used.",
    (error) => {
      if (!(error instanceof UserError)) throw error;
      return `Optional: only --sandbox needs it.\n${error.message}\n${error.hints[0]}`;
    },
  );
}

export function machineProbes(repo: Repo): [string, Probe][] {
  const { git, location } = repo;
  return [
    ["node", async () => process.versions.node],
    ["git", () => gitVersion(repo)],
    [
      "identity",
      () =>
        requireIdentity(git, location.settings).then(async () =>
          (await git.line(["var", "GIT_COMMITTER_IDENT"])).replace(/>.*/, ">"),
        ),
    ],
    ["workspaces", () => workspaces(repo)],
    ["sandbox", sandbox],
  ];
}
