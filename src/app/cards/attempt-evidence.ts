// What a person needs to write a hint. Unlike a card's notes, it has text that a model or a check wrote.

import { stripVTControlCharacters } from "node:util";
import { statOf } from "../../base/files.js";
import { redact } from "../../base/redact.js";
import { type Repo, taskFile } from "../../context/repo.js";
import type { ConflictCard } from "../../model/cards/card.js";
import type { CardSummary } from "../../model/outcome.js";

export function attemptLog(repo: Repo, card: string, round: number, number: number): string {
  return taskFile(repo, card, `r${round}a${number}.log`);
}

export async function attemptEvidence(
  repo: Repo,
  { id, resolution }: ConflictCard,
): Promise<Pick<CardSummary, "evidence" | "hints">> {
  const retries = await repo.store.events({ subject: id, type: "card.retried" });
  return {
    hints: retries.flatMap((event) => (event.type === "card.retried" && event.data.hint) || []),
    evidence: resolution.attempts.map(({ number, output }) => {
      const log = attemptLog(repo, id, resolution.round, number);
      return { number, output: output && redact(stripVTControlCharacters(output)), log: statOf(log) && log };
    }),
  };
}
