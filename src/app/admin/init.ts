import { appendFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { stringify } from "smol-toml";
import which from "which";
import { readText } from "../../base/files.js";
import { listSome } from "../../base/words.js";
import type { Check } from "../../checks/check.js";
import { plannedChecks } from "../../checks/plan.js";
import { configFile } from "../../config/config.js";
import { checkedOutBranch } from "../../context/config-source.js";
import type { Context } from "../../context/context.js";
import { projectFilesAt } from "../../git/objects.js";
import { knownTip } from "../../landing/targets/open.js";
import type { Success } from "../../model/outcome.js";
import { setupFor } from "../../workspace/setup.js";
import { requirePerson } from "../tasks/find.js";
import { requireBranch, targetName } from "../tasks/target.js";

/** The set-up and the checks that a landing would use now. */
export async function currentGate(ctx: Context<"repo" | "settings" | "caller">) {
  const target = await targetName(ctx);
  await requireBranch(ctx.repo, target);
  const { commit } = await knownTip(ctx, target);
  const files = await projectFilesAt(ctx.repo.git, commit);
  const [checks, setup] = await Promise.all([plannedChecks(ctx, commit), setupFor(ctx.settings, files)]);
  return { target, commit, checks, setup };
}

/** Whether a check's tool is missing. A tool that set-up may install into a worktree is assumed to be present. */
export function lacksTool({ repo, settings }: Context<"repo" | "settings">, { tool }: Check, setup: string): boolean {
  const { checkout } = repo;
  const { config } = settings;
  // A detected check names a Python tool only if the detected set-up does not install it.
  const installable = config.setup ? ["pytest", "ruff", "tsc"] : ["tsc"];
  if (!tool || (setup && installable.includes(tool))) return false;
  const path = [join(checkout, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  return !which.sync(tool.includes("/") ? join(checkout, tool) : tool, { nothrow: true, path });
}

function assignment(key: string, value: string): string {
  return stringify({ [key]: value }).trim();
}

function checkLine({ name, command, report }: Check): string {
  return report
    ? `${name} = { ${assignment("command", command)}, ${assignment("report", report)} }`
    : assignment(name, command);
}

/** Writes the detected set-up and checks to `ambit.toml`. Existing settings are not changed. */
export async function init(ctx: Context<"repo" | "settings" | "caller">): Promise<Success> {
  requirePerson(ctx.caller, `write ${configFile}`);
  const { source, config } = ctx.settings;
  const file = join(source?.checkout ?? ctx.repo.checkout, configFile);
  const existing = readText(file);
  if (config.checks)
    return {
      outcome: "unchanged",
      message: `${source?.name ?? file} has its [checks] already, and was left as it is.`,
    };
  if (source && !source.checkout && ctx.settings.target !== (await checkedOutBranch(ctx.repo)))
    return { outcome: "unchanged", message: `The gate is ${source.name}. Check that branch out, and run this again.` };
  const { checks, setup } = await currentGate(ctx);
  const canRun = checks.some((check) => !lacksTool(ctx, check, setup.command));
  if (existing !== undefined && !canRun)
    return { outcome: "unchanged", message: `No check that can run here was detected, so ${file} was left as it is.` };

  const lines = checks.map((check) =>
    lacksTool(ctx, check, setup.command) ? `# ${check.tool} is not installed\n# ${checkLine(check)}` : checkLine(check),
  );
  const sections = [
    existing === undefined
      ? `# Ambit reads this file from the target branch, committed or not, and never from a task's workspace.\n${setup.command ? assignment("setup", setup.command) : '# setup = "make deps"'}`
      : "",
    checks.length > 0
      ? // An empty table would turn detection off permanently.
        [canRun ? "[checks]" : "# [checks]", ...lines].join("\n")
      : '# No checks were detected. Until there are some, work lands "not checked".\n# [checks]\n# test = "make test"',
  ];
  const text = `${sections.join("\n\n")}\n`;
  appendFileSync(file, existing?.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  const written = `${existing === undefined ? "Wrote" : "Added to"} ${file}:\n\n${text.trim()}`;
  if (canRun) return { outcome: "ok", message: written };
  const missing = listSome([...new Set(checks.flatMap(({ tool }) => tool ?? []))]);
  const [why, remedy] = missing
    ? [
        `Every check is commented out, because its tool is not installed (${missing})`,
        "Install that and uncomment them",
      ]
    : ["No check was detected", "Add yours under [checks]"];
  return { outcome: "ok", checked: false, message: `${why}, so work will land "not checked".\n${remedy}. ${written}` };
}
