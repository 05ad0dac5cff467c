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
import { commitRules, gate } from "./gate.js";
import { machineProbes } from "./machine.js";
import { type Probe, runProbe, warning } from "./probe.js";
import { describeStore, journal } from "./store.js";

export async function doctor(
  ctx: Context<"repo" | "settings" | "caller">,
  request: { rebuild?: boolean; deep?: boolean },
): Promise<Diagnosis> {
  if (request.rebuild) requirePerson(ctx.caller, "rebuild the views");
  const deep = request.deep ?? false;
  const probes: [string, Probe][] = [
    ...machineProbes(ctx.repo),
    ["config", () => usualSettings(ctx.repo).then(({ source }) => source?.name ?? `no ${configFile}`)],
    ["target", () => gate(ctx)],
    ["commit", () => commitRules(ctx)],
    ...configuredAgentProbes(ctx, deep),
    ...builtInAgentProbes(ctx, deep),
    ["workflow", async () => unsafeWorkflows(ctx.repo.checkout).map((text) => warning("workflow", text))],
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
