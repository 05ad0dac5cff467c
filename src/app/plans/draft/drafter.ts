import { join } from "node:path";
import { betterSplitPrompt, correctionPrompt, planAnswerSchema, planPrompt } from "../../../agents/plan-prompt.js";
import { UserError } from "../../../base/errors.js";
import { newId } from "../../../base/ids.js";
import { redact } from "../../../base/redact.js";
import { shorten } from "../../../base/words.js";
import type { Context } from "../../../context/context.js";
import { type Bottleneck, fewestRounds, findBottleneck } from "../../../model/bottleneck.js";
import { describeOpen } from "../../../model/describe/task.js";
import type { AgentFailed } from "../../../model/outcome.js";
import type { PlanRequest } from "../../../model/requests.js";
import type { Agent } from "../../../model/task.js";
import { addTurn, nothingSpent } from "../../../model/usage.js";
import { describeRegion } from "../../../scope/describe.js";
import {
  type Destination,
  describeWrites,
  type ReadOnlyTurn,
  readOnlyTurn,
  turnFailed,
} from "../../run/read-only-turn.js";
import { agentName } from "../../tasks/agent.js";
import { planFrom, type ValidPlan } from "./answer.js";

export interface Split extends ValidPlan {
  bottleneck?: Omit<Bottleneck, "tasks"> & { tasks: string[] };
  /** The average number of tasks in a round, with no limit on jobs. */
  width: number;
}

/** A turn that gave no plan. It is worth a second try only if the answer itself was wrong. */
interface Miss {
  turn: ReadOnlyTurn;
  fault: string;
  isWrongAnswer?: boolean;
}

function isBetter(next: Split, first: Split): boolean {
  return next.width > first.width || (next.width === first.width && !next.bottleneck);
}

/** Gets a plan from an agent in at most three turns: the first, one to correct it, and one for a better split. */
export class Drafter {
  spent = nothingSpent;
  /** The start of the paths of this draft's own files. */
  readonly filePrefix: string;
  private readonly ctx: Context;
  private readonly request: PlanRequest;
  private readonly destination: Destination;
  private readonly agent: Agent;

  constructor(ctx: Context, request: PlanRequest, destination: Destination, agent: Agent) {
    this.ctx = ctx;
    this.request = request;
    this.destination = destination;
    this.agent = agent;
    this.filePrefix = join(ctx.repo.stateDir, "drafts", newId("plan-"));
  }

  async draft(goal: string): Promise<Split | AgentFailed> {
    const { rules } = this.ctx.settings;
    const prompt = planPrompt(goal, { open: describeOpen(rules), protected: rules.protected.map(describeRegion) });
    let result = await this.ask(prompt);
    if ("fault" in result && result.isWrongAnswer) {
      this.tell(`The plan cannot be used, so the agent is asked again. ${shorten(result.fault, 300)}`);
      result = await this.ask(correctionPrompt(prompt, result.turn.answer ?? "", result.fault));
    }
    if (!("fault" in result)) return this.improve(prompt, result);
    const { turn, fault } = result;
    if (turn.failure && turn.wrote.length === 0)
      return turnFailed(turn, `While drafting a plan, the agent ${turn.failure}. No file was written.`);
    throw new UserError("bad-draft", `The drafted plan cannot be used, and no file was written. ${redact(fault)}`, [
      "Make the goal more exact and try again, or write the plan yourself: ambit plan --help",
      `The agent's output is in ${turn.log}`,
    ]);
  }

  /** The first plan is valid and paid for, so it is kept whatever goes wrong with the second. */
  private async improve(prompt: string, first: Split): Promise<Split> {
    if (!first.bottleneck) return first;
    const { path, tasks } = first.bottleneck;
    this.tell(`${tasks.length} of ${first.items.length} tasks need ${path}, so the agent is asked for a better split.`);
    const next = await this.ask(betterSplitPrompt(prompt, first.answer, path, tasks));
    if (!("fault" in next) && isBetter(next, first)) return next;
    const why = "fault" in next ? `could not be used. ${redact(next.fault)}` : "was no better.";
    this.ctx.output.note(`The first split was kept, because the second ${why}`);
    return first;
  }

  private async ask(prompt: string): Promise<Split | Miss> {
    const { ctx, agent } = this;
    const turn = await readOnlyTurn(ctx, this.destination, agent, {
      step: `Drafting a plan with ${agentName(agent)}`,
      prompt,
      answerSchema: planAnswerSchema,
      log: `${this.filePrefix}-${this.spent.turns + 1}.log`,
    });
    this.spent = addTurn(this.spent, turn.usage);
    if (turn.wrote.length > 0) return { turn, fault: describeWrites(turn) };
    if (turn.failure) return { turn, fault: `The agent ${turn.failure}.` };
    const plan = await planFrom(ctx, this.request, turn.answer ?? "");
    return "fault" in plan ? { turn, fault: plan.fault, isWrongAnswer: true } : this.measure(plan);
  }

  private measure(plan: ValidPlan): Split {
    const { rules } = this.ctx.settings;
    const tasks = plan.items.map(({ request, after }) => ({ scope: request.scope, after, done: false }));
    const scopes = tasks.map(({ scope }) => scope);
    const found = findBottleneck(scopes, rules);
    const names = plan.items.filter((_, index) => found?.tasks.includes(index)).map(({ label }) => label);
    return {
      ...plan,
      bottleneck: found && { path: found.path, tasks: names },
      width: tasks.length / fewestRounds(tasks, rules),
    };
  }

  private tell(text: string): void {
    this.ctx.output.progress({ kind: "info", text: redact(text) });
  }
}
