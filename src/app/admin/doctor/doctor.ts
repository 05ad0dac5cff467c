import { launchOf } from "../../../agents/command.js";
import { redact } from "../../../base/redact.js";
import { count, listSome } from "../../../base/words.js";
import { configFile } from "../../../config/config.js";
import type { Context } from "../../../context/context.js";
import { usualSettings } from "../../../landing/target-settings.js";
import type { Diagnosis, Finding } from "../../../model/outcome.js";
import { failure } from "../../proposals/report.js";
import { requirePerson } from "../../tasks/find.js";
import { unsafeWorkflows } from "../init-workflow.js";
import { builtInAgentProbes } from "./built-in-agents.js";
import { configuredAgentProbes } from "./configured-agents.js";
import { commitRules, gate, pullRequests } from "./gate.js";
import { machineProbes } from "./machine.js";
import { type Probe, runProbe, warning } from "./probe.js";
import { describeStore, journal } from "./store.js";

/** A problem under one of these names would end the rehearsal with the same message. */
const neededForRehearsal = ["git", "identity", "workspaces", "config", "target", "set-up", "forge"];

async function usualAgent(ctx: Context): Promise<string | Finding[]> {
  const name = ctx.settings.config.agent;
  return name === undefined ? [] : launchOf(ctx, { name, argv: [] }) && `${name}, for tasks that name none`;
}

async function rehearsal(ctx: Context, earlier: Finding[]): Promise<string | Finding[]> {
  const first = earlier.find(({ name, status }) => status === "problem" && neededForRehearsal.includes(name));
  if (first) return [warning("rehearsal", `Not run. First fix the problem under "${first.name}".`)];
  return (await import("./rehearsal.js")).rehearse(ctx);
}

export async function doctor(ctx: Context, request: { rebuild?: boolean; deep?: boolean }): Promise<Diagnosis> {
  if (request.rebuild) requirePerson(ctx.caller, "rebuild the views");
  const deep = request.deep ?? false;
  const probes: [string, Probe][] = [
    ...machineProbes(ctx.repo),
    ["config", () => usualSettings(ctx.repo).then(({ source }) => source?.name ?? `no ${configFile}`)],
    ["target", () => gate(ctx)],
    ["forge", () => pullRequests(ctx)],
    ["agent", () => usualAgent(ctx)],
    ["commit", () => commitRules(ctx)],
    ...configuredAgentProbes(ctx, deep),
    ...builtInAgentProbes(ctx, deep),
    ["workflow", async () => unsafeWorkflows(ctx.repo.checkout).map((text) => warning("workflow", text))],
    ["store", async () => describeStore(ctx.repo)],
    ["journal", () => journal(ctx.repo, request.rebuild ?? false)],
  ];
  const findings = (await Promise.all(probes.map(([name, probe]) => runProbe(name, probe)))).flat();
  if (deep) findings.push(...(await runProbe("rehearsal", () => rehearsal(ctx, findings))));
  ctx.signal.throwIfAborted();
  // Findings quote the commands of the config, and people paste them into bug reports.
  for (const finding of findings) finding.detail = redact(finding.detail);
  const named = (wanted: Finding["status"]) =>
    findings.filter(({ status }) => status === wanted).map(({ name }) => name);
  const [problems, warnings] = [[...new Set(named("problem"))], named("warning")];
  const warningNote = warnings.length > 0 ? ` See ${count(warnings.length, "warning")}: ${listSome(warnings)}.` : "";
  if (problems.length === 0) {
    const rest = deep
      ? ""
      : "\nSet-up, the checks and the agents' logins were not tried. To try them: ambit doctor --deep";
    return { outcome: "ok", findings, message: `No problems found.${warningNote}${rest}` };
  }
  return {
    ...failure({
      code: "unhealthy",
      message: `Found ${count(problems.length, "problem")}: ${problems.join(", ")}.`,
      hints: [`Fix what each finding describes, then check again: ${deep ? "ambit doctor --deep" : "ambit doctor"}`],
    }),
    findings,
  };
}
