import type { Context } from "../../context/context.js";
import type { Choice } from "../../model/board.js";
import type { CardAction } from "../../model/cards/action.js";
import type { Card } from "../../model/cards/card.js";
import { actionsOf } from "../cards/cards.js";
import { isInterruptible } from "./standing.js";

/** An answer that the page can give to a card. With `narrow`, `patterns` are what the task gives up. */
export type CardChoice = Choice & { patterns?: string[] };

/** Actions that only show something, or that need a terminal, are offered as commands and not as choices. */
function choicesFor({ question }: Card, offered: CardAction): CardChoice[] {
  const { description } = offered;
  switch (offered.kind) {
    case "allow":
    case "trim":
    case "release":
    case "land":
      return [{ action: offered.kind, task: offered.task, description }];
    case "narrow":
      return [{ action: offered.kind, task: offered.task, description, patterns: offered.patterns }];
    case "resume": {
      const { task, needsAnswer } = offered;
      const resume: Choice = { action: "resume", task, description, text: needsAnswer ? "required" : undefined };
      const wait: Choice = {
        action: "wait",
        task,
        description: `Let ${task} start automatically when the paths are free`,
      };
      return question.kind === "escalation" ? [resume, wait] : [resume];
    }
    case "retry":
      return [{ action: "retry", description, text: offered.needsAnswer ? "required" : "optional" }];
    case "close":
      return [{ action: "close", description }];
    case "accept":
    case "clear":
      return [{ action: offered.kind, description, head: offered.commit }];
    case "diff":
    case "claim":
    case "resolve":
    case "read-fork":
    case "read-merge":
      return [];
  }
}

/** Returns the answers that a card accepts now. */
export async function choicesOf(ctx: Context<"repo" | "settings" | "caller">, card: Card): Promise<CardChoice[]> {
  const choices = (await actionsOf(ctx, card)).flatMap((action) => choicesFor(card, action));
  for (const choice of choices)
    if (choice.action === "release" && choice.task)
      choice.interrupts = isInterruptible(await ctx.repo.store.task(choice.task));
  return choices;
}
