import { extname } from "node:path";
import { launchOf } from "../../../agents/command.js";
import { knownAgents } from "../../../agents/dialects.js";
import { UserError } from "../../../base/errors.js";
import { redact } from "../../../base/redact.js";
import { count } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import type { AgentFailed, PlanDraft, PlanPreview } from "../../../model/outcome.js";
import type { DraftPlanRequest, PlanRequest } from "../../../model/requests.js";
import type { Agent } from "../../../model/task.js";
import { chooseAgent } from "../../tasks/agent.js";
import { option } from "../../tasks/options.js";
import { planOrigin, planPath } from "../file.js";
import { defaultJobs, previewPlan } from "../preview.js";
import { Drafter } from "./drafter.js";
import { requireWritable, writePlan } from "./save.js";

/** Only an agent with an adapter can be kept from writing, and made to answer in a given shape. */
async function draftingAgent(ctx: Context, request: PlanRequest): Promise<Agent> {
  const isNamed = request.agent ?? (request.command?.length ? undefined : ctx.settings.config.agent);
  const agent = isNamed ? await chooseAgent(ctx, request) : undefined;
  if (agent && launchOf(ctx, agent).adapter) return agent;
  throw new UserError("no-agent", "Only a built-in agent can draft a plan, or one with acp in ambit.toml.", [
    `Name one with --agent: ${knownAgents.join(", ")}`,
  ]);
}

/** The arguments that run the plan as it was previewed. */
function runArgs({ file, agent, jobs, target, land, timeout, stack, sandbox, command = [] }: PlanRequest): string[] {
  const flags = Object.entries({ agent, jobs, target, land, timeout }).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  return [
    "plan",
    file.startsWith("-") ? `./${file}` : file,
    ...flags,
    ...(stack ? ["--stack"] : []),
    ...(sandbox ? ["--sandbox"] : []),
    ...(command.length > 0 ? ["--", ...command.map(redact)] : []),
  ];
}

function countRounds(steps: PlanPreview["steps"]): Pick<PlanDraft, "rounds" | "maxTogether"> {
  const rounds = steps.map(({ round }) => round).filter((round) => round > 0);
  const sizes = rounds.map((round) => rounds.filter((other) => other === round).length);
  return { rounds: Math.max(0, ...rounds), maxTogether: Math.max(0, ...sizes) };
}

/** Has an agent split a goal into a plan file. It claims nothing, and starts no task. */
export async function draftPlan(ctx: Context, given: DraftPlanRequest): Promise<PlanDraft | AgentFailed> {
  const { goal, overwrite = false, file = "plan.toml", ...rest } = given;
  const request = { ...rest, file };
  const path = planPath(ctx, file);
  requireWritable(path, overwrite);
  const drafter = new Drafter(ctx, request, await planOrigin(ctx, request), await draftingAgent(ctx, request));
  const split = await drafter.draft(goal);
  if ("outcome" in split) return split;
  writePlan(path, split.source, overwrite, drafter.filePrefix + extname(path));
  for (const note of split.notes) ctx.output.note(note);

  const jobs = request.jobs ?? defaultJobs;
  const { steps } = await previewPlan(ctx, split.items, jobs);
  const { rounds, maxTogether } = countRounds(steps);
  const { bottleneck } = split;
  const message = [
    `Wrote ${count(steps.length, "task")} to ${file}. Nothing was started.`,
    `With --jobs ${jobs}, the plan takes ${count(rounds, "round")}, and runs ${maxTogether > 1 ? `up to ${maxTogether} tasks side by side` : "one task at a time"}.`,
    ...(bottleneck ? [`${bottleneck.tasks.length} of its tasks must take turns on ${bottleneck.path}.`] : []),
  ].join("\n");
  const options = [option("plan", runArgs(request), "Read the file, then run it")];
  return { outcome: "ok", message, file: path, steps, rounds, maxTogether, bottleneck, spent: drafter.spent, options };
}
