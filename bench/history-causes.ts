/** Says why two claims on symbols overlap. */
import type { Region } from "../src/scope/region.js";
import { ownerOfTopLevel, topLevel } from "../src/scope/symbols.js";
import type { Change } from "./repository.js";

/** A merge may have several causes. It counts under the first, which narrower claims are least able to remove. */
export const CAUSES = {
  identical: "both made the same change to a file",
  deleted: "a side deleted or renamed the file",
  unparsed: "a version does not parse",
  symbol: "both changed one symbol",
  member: "a symbol as a whole, and its member",
  outsideMembers: "one symbol, outside its members",
  topLevel: "both changed a file's top level",
};
export type Cause = keyof typeof CAUSES;

export function causesOf(changes: [Change, Change], [a, b]: [Region, Region]): Cause[] {
  if (changes[0].after === changes[1].after) return ["identical"];
  if (changes.some(({ after }) => !after)) return ["deleted"];
  if (!a.symbols || !b.symbols) return ["unparsed"];
  const shared = a.symbols.filter((name) => b.symbols?.includes(name));
  if (shared.length === 0) return ["member"];
  return shared.map((name) => (name === topLevel ? "topLevel" : ownerOfTopLevel(name) ? "outsideMembers" : "symbol"));
}

export function firstCause(found: Cause[]): Cause | undefined {
  return (Object.keys(CAUSES) as Cause[]).find((cause) => found.includes(cause));
}
