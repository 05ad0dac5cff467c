// The queries with which a person looks at something that waits for their answer. The pages do not use these: they poll
// in the background, and name the version in every answer.

import type { Context } from "../../context/context.js";
import type { CardList, CardSummary, TaskDetail } from "../../model/outcome.js";
import type { CardsRequest, OneTask } from "../../model/requests.js";
import { listCards } from "../cards/cards.js";
import { rememberShown } from "../tasks/shown.js";
import { show } from "./show.js";

type Looking = Context<"repo" | "settings" | "caller" | "output">;

function rememberCards(ctx: Looking, cards: CardSummary[], depth: "list" | "detail"): void {
  for (const { id, kind, task, version } of cards)
    if (version) rememberShown(ctx, kind === "merge-conflict" ? id : (task as string), { version, depth });
}

export async function lookAtTask(ctx: Looking, request: OneTask): Promise<TaskDetail> {
  const detail = await show(ctx, request);
  const { id, version } = detail.task;
  const conflicts = detail.cards.filter(({ kind }) => kind === "merge-conflict");
  rememberCards(ctx, conflicts, "detail");
  if (version) rememberShown(ctx, id, { version, depth: "detail" });
  return detail;
}

export async function lookAtCards(ctx: Looking, request: CardsRequest): Promise<CardList> {
  const list = await listCards(ctx, request);
  rememberCards(ctx, list.cards, request.card === undefined ? "list" : "detail");
  return list;
}
