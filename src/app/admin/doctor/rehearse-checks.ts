// The checks and the formatter of `doctor --deep`, on the target as it is.

import { formatDuration } from "../../../base/duration.js";
import { redact } from "../../../base/redact.js";
import { listSome } from "../../../base/words.js";
import type { Check } from "../../../checks/check.js";
import { compareWithBaselines } from "../../../checks/compare.js";
import { deniedBy } from "../../../checks/permissions.js";
import { firstDenied, plannedChecks } from "../../../checks/plan.js";
import { landingPolicy } from "../../../checks/policy.js";
import { hasFailed, type Run, runCheck } from "../../../checks/run.js";
import { configFile } from "../../../config/config.js";
import type { Context } from "../../../context/context.js";
import { gitIn, type Slot } from "../../../context/slots.js";
import { type Commit, changesBetween } from "../../../git/objects.js";
import { withCheckLease } from "../../../landing/check-lease.js";
import type { Finding } from "../../../model/outcome.js";
import { takeSnapshot } from "../../../workspace/snapshot.js";
import { problem, warning } from "./probe.js";

/** Runs a command as the queue runs a check, and also returns the files it wrote that would count as an agent's work. */
async function runOnce(ctx: Context, slot: Slot, tip: Commit, check: Check): Promise<Run & { wrote: string[] }> {
  await gitIn(slot).run(["reset", "-q", "--hard", tip.commit]);
  const before = await takeSnapshot(slot, tip.commit);
  const run = await runCheck(ctx, slot, check, tip.commit, async (_, log) =>
    ctx.output.progress({ kind: "step", text: `Running on the target: ${check.name}`, log }),
  );
  const changes = await changesBetween(ctx.repo.git, before.tree, (await takeSnapshot(slot, tip.commit)).tree);
  return { ...run, wrote: changes.map(({ path }) => path) };
}

function describeFailure(name: string, run: Run, tip: Commit): Finding {
  const { kind, result } = compareWithBaselines(run, { commits: [tip.commit] }, landingPolicy, () => ({
    failure: run,
  }));
  const said = `${run.result.command}\n${run.result.output}`;
  if (result.status === "not-run")
    return warning(
      name,
      `${said}\nIt fails on the target, so work lands without it.\nFix it, or give your own [checks] in ${configFile}.`,
    );
  if (kind === "excused")
    return warning(
      name,
      `${said}\nIt fails on the target. Work that adds no new failure still lands. Fix it when you can.`,
    );
  const remedy =
    run.result.status === "timed-out"
      ? `Give it a longer \`timeout\` in ${configFile}, or a command that does not watch files or wait for input.`
      : `Fix it, or change the check in ${configFile}. If it passes in your checkout, commit the files that it needs or list them in \`copy\`.`;
  return problem(name, `${said}\nIt fails on the target, so only work that fixes it can land.\n${remedy}`);
}

function describePass(name: string, { result, facts }: Run): Finding {
  if (result.status === "not-run")
    return warning(name, `Not run: ${result.output}.\nInstall it, or work lands without this check.`);
  const passed = `Passed in ${formatDuration(result.durationMs ?? 0)}`;
  if (facts?.tests?.ran !== 0 || facts.isSelective) return { name, status: "ok", detail: `${passed}.` };
  return warning(name, `${passed}, but ran no test.\nGive it a command that finds your tests, in ${configFile}.`);
}

async function rehearseCheck(ctx: Context, slot: Slot, tip: Commit, check: Check): Promise<Finding[]> {
  const name = `run ${check.name}`;
  const denial = firstDenied([check], ctx.settings.config.deny);
  if (denial)
    return [
      problem(
        name,
        `The rule "${denial.rule}" denies it, so no work can land.\nChange the rule or the check in ${configFile}.`,
      ),
    ];
  const run = await runOnce(ctx, slot, tip, check);
  const isFlaky = run.result.status === "failed" && !hasFailed((await runOnce(ctx, slot, tip, check)).result);
  const verdict = isFlaky
    ? warning(
        name,
        `${run.result.output}\nIt failed, and then passed on the same tree. Fix that, or it may blame good work.`,
      )
    : hasFailed(run.result)
      ? describeFailure(name, run, tip)
      : describePass(name, run);
  if (run.wrote.length === 0) return [verdict];
  const remedy = "Add what it makes to .gitignore, and commit what it rewrites.";
  return [
    verdict,
    warning(name, `It writes ${listSome(run.wrote)}. An agent that runs it is held for that.\n${remedy}`),
  ];
}

/** Runs every check that is a command, whatever its `paths`. */
export async function rehearseChecks(ctx: Context, slot: Slot, tip: Commit): Promise<Finding[]> {
  const checks = (await plannedChecks(ctx, tip.commit)).filter(({ forge }) => !forge);
  if (checks.length === 0) return [];
  const findings = await withCheckLease(ctx, {
    isWanted: async () => true,
    onWait: () => ctx.output.progress({ kind: "step", text: "Waiting for another check to end" }),
    async run(signal) {
      const found: Finding[] = [];
      for (const check of checks) found.push(...(await rehearseCheck({ ...ctx, signal }, slot, tip, check)));
      return found;
    },
  });
  return findings ?? [];
}

export async function rehearseFormat(ctx: Context, slot: Slot, tip: Commit): Promise<string | Finding[]> {
  const { format, deny } = ctx.settings.config;
  if (!format || deniedBy(format.command, deny)) return [];
  const { result } = await runOnce(ctx, slot, tip, { ...format, name: "format", detected: false, kind: "other" });
  if (!hasFailed(result)) return `Done in ${formatDuration(result.durationMs ?? 0)}.`;
  const remedy = `Work lands unformatted until you fix it, or change \`format\` in ${configFile}.`;
  return [warning("run format", `${redact(format.command)}\n${result.output}\n${remedy}`)];
}
