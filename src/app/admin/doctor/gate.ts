import { deniedBy } from "../../../checks/permissions.js";
import { configFile } from "../../../config/config.js";
import type { Context } from "../../../context/context.js";
import { findHook } from "../../../landing/message-hook.js";
import { openTarget } from "../../../landing/targets/open.js";
import type { Finding } from "../../../model/outcome.js";
import { dependenciesOutside } from "../../../workspace/local-dependencies.js";
import { describeForgeCheck } from "../forge-checks.js";
import { currentGate, lacksTool } from "../init.js";
import { problem, runProbe, warning } from "./probe.js";

export async function gate(ctx: Context<"repo" | "settings" | "caller">): Promise<Finding[]> {
  const { target, commit, checks, setup } = await currentGate(ctx);
  const blocked = await openTarget(ctx, target).obstacle?.(commit, []);
  const command = (name: string, text: string, detected: boolean, ifDenied = warning): Finding => {
    const rule = deniedBy(text, ctx.settings.config.deny);
    return rule
      ? ifDenied(name, `${text}\nThe rule "${rule}" under [permissions] denies it. Change one of the two.`)
      : { name, status: "ok", detail: `${text}${detected ? " (detected)" : ""}` };
  };
  const onForge = checks
    .filter(({ forge }) => forge)
    .map((check) => runProbe(`check ${check.name}`, () => describeForgeCheck(ctx, target, check)));
  return [
    blocked
      ? warning("target", `${target}\nNothing can land for now: ${blocked.reason}`)
      : { name: "target", status: "ok", detail: target },
    ...(setup.command ? [command("set-up", setup.command, !ctx.settings.config.setup, problem)] : []),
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
export async function commitRules({ repo, settings }: Context<"repo" | "settings">): Promise<Finding[]> {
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

/** With `land = "pr"`, no task starts without a forge and its token. Only the rehearsal asks the forge itself. */
export async function pullRequests(ctx: Context): Promise<string | Finding[]> {
  if (ctx.settings.config.land !== "pr" || ctx.caller.actor.task) return [];
  const { site } = await (await import("../../../forge/open.js")).openHost(ctx);
  return `Work becomes pull requests at ${site.url}.`;
}
