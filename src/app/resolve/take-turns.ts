// A resolver's turn on a task counts as a turn of that task, so it too waits for those that hold the same paths.

import type { Context } from "../../context/context.js";
import type { ConflictCard } from "../../model/cards/card.js";
import type { Reader } from "../../store/reader.js";
import { CardLost, conflictCard } from "../cards/lease.js";
import { sharersAtWork } from "../tasks/stack/at-work.js";
import { waitForOtherTurns } from "../tasks/stack/take-turns.js";

export async function turnsInTheWay(
  { settings }: Context<"settings">,
  reader: Reader,
  { question: { subject }, answer }: ConflictCard,
): Promise<string[]> {
  if (subject.kind !== "task" || answer !== undefined) return [];
  return (await sharersAtWork(reader, await reader.task(subject.task), settings.rules)).map(({ id }) => id);
}

/** Gives the card back, with no attempt used, if another task is at work on its task's paths. */
export async function requireOwnTurn(ctx: Context<"settings">, reader: Reader, card: ConflictCard): Promise<void> {
  if ((await turnsInTheWay(ctx, reader, card)).length > 0) throw new CardLost();
}

/** Returns whether it waited. The caller may hold a job, so it never waits for a turn that has not begun. */
export async function waitForOwnTurn(ctx: Context, id: string): Promise<boolean> {
  const { store } = ctx.repo;
  const { subject } = (await conflictCard(store, id)).question;
  if (subject.kind !== "task") return false;
  return waitForOtherTurns(ctx, await store.task(subject.task), undefined, async () =>
    turnsInTheWay(ctx, store, await conflictCard(store, id)),
  );
}
