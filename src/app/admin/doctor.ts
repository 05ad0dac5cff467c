import { dirname, join } from "node:path";
import which from "which";
import { launchOf } from "../../agents/command.js";
import { knownAgents } from "../../agents/dialects.js";
import { requireSandbox } from "../../agents/sandbox.js";
import { UserError } from "../../base/errors.js";
import { statOf } from "../../base/files.js";
import { count, listSome } from "../../base/words.js";
import { deniedBy } from "../../checks/permissions.js";
import { configFile } from "../../config/config.js";
import type { Context } from "../../context/context.js";
import { hiddenPart } from "../../context/home.js";
import type { Repo } from "../../context/repo.js";
import { requireIdentity } from "../../git/repository.js";
import { findHook } from "../../landing/message-hook.js";
import { usualSettings } from "../../landing/target-settings.js";
import type { Diagnosis, Finding } from "../../model/outcome.js";
import { restoreLeases } from "../../store/claims.js";
import { dependenciesOutside } from "../../workspace/local-dependencies.js";
import { workspacesFolder } from "../../workspace/worktree.js";
import { failure } from "../proposals/report.js";
import { requirePerson } from "../tasks/find.js";
import { describeForgeCheck } from "./forge-checks.js";
import { currentGate, lacksTool } from "./init.js";
import { unsafeWorkflows } from "./init-workflow.js";

type Probe = () => Promise<string | Finding[]>;

async function runProbe(name: string, probe: Probe): Promise<Finding[]> {
  try {
    const found = await probe();
    return typeof found === "string" ? [{ name, status: "ok", detail: found }] : found;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return [{ name, status: "problem", detail: [error.message, ...error.hints].join("\n") }];
  }
}

async function gitVersion({ git }: Repo): Promise<string> {
  const [version = "", major, minor] = /(\d+)\.(\d+)\S*/.exec(await git.line(["version"])) ?? [];
  if (Number(major) * 1000 + Number(minor) >= 2039) return version;
  throw new UserError("old-git", `Git ${version} is too old.`, ["Install git 2.39 or later."]);
}

function warning(name: string, detail: string): Finding {
  return { name, status: "warning", detail };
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

async function gate(ctx: Context<"repo" | "settings" | "caller">): Promise<Finding[]> {
  const { target, commit, checks, setup } = await currentGate(ctx);
  const command = (name: string, text: string, detected: boolean): Finding => {
    const rule = deniedBy(text, ctx.settings.config.deny);
    return rule
      ? warning(name, `${text}\nThe rule "${rule}" under [permissions] denies it.`)
      : { name, status: "ok", detail: `${text}${detected ? " (detected)" : ""}` };
  };
  const onForge = checks
    .filter(({ forge }) => forge)
    .map((check) => runProbe(`check ${check.name}`, () => describeForgeCheck(ctx, target, check)));
  return [
    { name: "target", status: "ok", detail: target },
    ...(setup.command ? [command("set-up", setup.command, !ctx.settings.config.setup)] : []),
    ...(setup.command || setup.missing.length > 0 ? [] : [{ name: "set-up", status: "ok" as const, detail: "none" }]),
    ...setup.missing.map((tool) =>
      warning(
        "set-up",
        `${tool} is not installed, so the project's dependencies cannot be installed.\nInstall it, or give \`setup\` and [checks] in ${configFile}.`,
      ),
    ),
    ...(await dependenciesOutside(ctx.repo.git, commit)).map((dependency) =>
      warning("set-up", `${dependency} points out of the repository, so it will be missing in a worktree.`),
    ),
    ...checks
      .filter(({ forge }) => !forge)
      .map((check) =>
        lacksTool(ctx, check, setup.command)
          ? warning(`check ${check.name}`, `${check.command}\n${check.tool} is not installed, so it will not be run.`)
          : command(`check ${check.name}`, check.command, check.detected),
      ),
    ...(await Promise.all(onForge)).flat(),
    ...(checks.every((check) => lacksTool(ctx, check, setup.command))
      ? [
          warning(
            "checks",
            `None ${checks.length === 0 ? "are configured or detected" : "can run"}, so work lands "not checked".\nAdd your checks under [checks] in ${configFile}, such as: test = "make test"`,
          ),
        ]
      : []),
  ];
}

/** Ambit makes its commits without `git commit`, so a hook that the project relies on runs only if it is asked for. */
async function commitRules({ repo, settings }: Context<"repo" | "settings">): Promise<Finding[]> {
  const { commit, format, deny } = settings.config;
  const hook = (await findHook(repo, repo.checkout))?.at(-1);
  const rule = format && deniedBy(format.command, deny);
  const findings: Finding[] = [];
  if (hook && commit.hooks) findings.push({ name: "commit-msg hook", status: "ok", detail: hook });
  else if (hook && commit.hooks === undefined)
    findings.push(
      warning(
        "commit-msg hook",
        `${hook} does not run on the commits that Ambit lands.\nTo run it, set hooks = true under [commit] in ${configFile}.`,
      ),
    );
  else if (commit.hooks)
    findings.push(warning("commit-msg hook", "[commit] has hooks = true, but git would run no such hook here."));
  if (rule) findings.push(warning("format", `${format.command}\nThe rule "${rule}" under [permissions] denies it.`));
  else if (format) findings.push({ name: "format", status: "ok", detail: format.command });
  return findings;
}

/** Only looks for the agent CLIs on the PATH, because starting one may update it or ask for a login. */
async function agentClis(): Promise<string> {
  return knownAgents.map((name) => `${name}: ${which.sync(name, { nothrow: true }) ?? "not installed"}`).join("\n");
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

function describeStore({ store, team }: Repo): string {
  if (!team) return store.backend.name;
  const others = team.remote === undefined ? "has no remote, and lands by itself" : `lands through ${team.remote}`;
  return `${store.backend.name}\nThis clone (${team.clone} on ${team.machine}) of the repository ${team.repo.slice(0, 12)} ${others}.`;
}

async function journal(repo: Repo, rebuild: boolean): Promise<string> {
  const differences = await repo.store.compareViews({ rebuild });
  if (rebuild) await repo.transact(restoreLeases);
  const events = count(await repo.store.lastSeq(), "event");
  if (differences.length === 0) return `The views agree with a replay of ${events}.`;
  if (rebuild) return `Rebuilt from ${events}. These had differed: ${listSome(differences)}.`;
  throw new UserError("views-differ", `The views differ from a replay of ${events}: ${listSome(differences)}.`, [
    "Fix them with: ambit doctor --rebuild",
  ]);
}

export async function doctor(
  ctx: Context<"repo" | "settings" | "caller">,
  request: { rebuild?: boolean },
): Promise<Diagnosis> {
  if (request.rebuild) requirePerson(ctx.caller, "rebuild the views");
  const { git, location, checkout } = ctx.repo;
  const probes: [string, Probe][] = [
    ["node", async () => process.versions.node],
    ["git", () => gitVersion(ctx.repo)],
    [
      "identity",
      () =>
        requireIdentity(git, location.settings).then(async () =>
          (await git.line(["var", "GIT_COMMITTER_IDENT"])).replace(/>.*/, ">"),
        ),
    ],
    ["config", () => usualSettings(ctx.repo).then(({ source }) => source?.name ?? `no ${configFile}`)],
    ["workspaces", () => workspaces(ctx.repo)],
    ["target", () => gate(ctx)],
    ["commit", () => commitRules(ctx)],
    ...[...ctx.settings.config.agents].map(([name, { command }]): [string, Probe] => [
      `agent ${name}`,
      async () => launchOf(ctx, { name, argv: [] }) && command,
    ]),
    ["workflow", async () => unsafeWorkflows(checkout).map((text) => warning("workflow", text))],
    ["agent CLIs", agentClis],
    ["sandbox", sandbox],
    ["store", async () => describeStore(ctx.repo)],
    ["journal", () => journal(ctx.repo, request.rebuild ?? false)],
  ];
  const findings = (await Promise.all(probes.map(([name, probe]) => runProbe(name, probe)))).flat();
  const named = (wanted: Finding["status"]) =>
    findings.filter(({ status }) => status === wanted).map(({ name }) => name);
  const [problems, warnings] = [named("problem"), named("warning")];
  const warningNote = warnings.length > 0 ? ` See ${count(warnings.length, "warning")}: ${listSome(warnings)}.` : "";
  if (problems.length === 0) return { outcome: "ok", findings, message: `No problems found.${warningNote}` };
  return {
    ...failure({
      code: "unhealthy",
      message: `Found ${count(problems.length, "problem")}: ${problems.join(", ")}.`,
      hints: ["Fix what each finding describes, then check again: ambit doctor"],
    }),
    findings,
  };
}
