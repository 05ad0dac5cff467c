import { dirname, join } from "node:path";
import manifest from "../../../../package.json" with { type: "json" };
import { requireSandbox } from "../../../agents/sandbox.js";
import { UserError } from "../../../base/errors.js";
import { realPath, statOf } from "../../../base/files.js";
import { system } from "../../../base/platform/current.js";
import { findProcessesIn, identify } from "../../../base/processes.js";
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

async function nodeVersion(): Promise<string> {
  const [found, needed] = [process.versions.node, manifest.engines.node.replace(">=", "")];
  if (found.localeCompare(needed, "en", { numeric: true }) >= 0) return found;
  throw new UserError("old-node", `Node ${found} is too old.`, [`Install Node ${needed} or later.`]);
}

/** SQLite's write-ahead log needs shared memory, and Ambit's locks need file locks that hold. */
async function disk({ stateDir, home, team }: Repo): Promise<Finding[]> {
  const warn = (folder: string, risk: string) => {
    const found = system.fileSystemOf(realPath(folder));
    return found?.isNetwork ? warning("disk", `${folder} is on a network file system (${found.type}). ${risk}`) : [];
  };
  const move = "Keep the repository on a local disk";
  return [
    warn(
      stateDir,
      team
        ? `Ambit's file locks may not hold there.\n${move}.`
        : `SQLite is not safe there, and the store can be damaged.\n${move}, or use PostgreSQL by setting AMBIT_STORE.`,
    ),
    warn(home, "Ambit's file locks may not hold there.\nSet AMBIT_HOME to a folder on a local disk."),
  ].flat();
}

async function processes({ checkout }: Repo): Promise<Finding[]> {
  const gaps = [
    !identify(process.pid).started &&
      "Processes cannot be inspected here (with ps, or in /proc). Only its supervisor can stop an agent, and recovery may wait for a lease.",
    !findProcessesIn(checkout) &&
      "The processes in a folder cannot be listed here (with lsof, or in /proc). A workspace is reused only after its lease period.",
  ].filter(Boolean);
  const remedy = "If Ambit runs in a sandbox, run it outside.";
  return gaps.length > 0 ? [warning("processes", [...gaps, remedy].join("\n"))] : [];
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
    ["node", nodeVersion],
    ["git", () => gitVersion(repo)],
    [
      "identity",
      () =>
        requireIdentity(git, location.settings).then(async () =>
          (await git.line(["var", "GIT_COMMITTER_IDENT"])).replace(/>.*/, ">"),
        ),
    ],
    ["workspaces", () => workspaces(repo)],
    ["disk", () => disk(repo)],
    ["processes", () => processes(repo)],
    ["sandbox", sandbox],
  ];
}
