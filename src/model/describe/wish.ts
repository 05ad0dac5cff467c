import { join } from "shlex";
import { listSome } from "../../base/words.js";
import { patternsOf } from "../../scope/describe.js";
import type { WishEnd } from "../stack/facts.js";
import { describeScope } from "./task.js";

export function describeCycle([first, ...others]: string[]): string {
  return `${first} would wait for ${[...others, first].join(", which waits for ")}`;
}

/** A sentence to append, or nothing. */
export function describeWithout(holders: string[] = []): string {
  return holders.length > 0
    ? ` The work of ${listSome(holders)} did not come with it, because that claim was released or has lapsed.`
    : "";
}

const modeFlags = { write: "-w", share: "-s", read: "-r" };

/** For the turn that follows a wait for paths. */
export function describeWishEnd(end: WishEnd): string {
  const paths = describeScope(end.entries);
  const flags = end.entries.flatMap((entry) =>
    patternsOf(entry).flatMap((pattern) => [modeFlags[entry.mode], pattern]),
  );
  const again = `If you still need that, ask again from the root: ambit widen ${join(flags)} --why "REASON" --wait`;
  switch (end.kind) {
    case "granted": {
      const work = end.parents.length > 0 ? ` This folder has the work of ${listSome(end.parents)}. Build on it.` : "";
      return `You waited for ${paths}, and your scope has that now.${work}${describeWithout(end.without)} Go on with your task.`;
    }
    case "cycle":
      return `You did not get ${paths}, because the wait would never end: ${describeCycle(end.tasks)}. Do what you can without it, and say what is missing.`;
    case "failed":
      return `You did not get ${paths}, because the newer work could not be brought into this folder:\n${end.reason}\n${again}`;
    case "interrupted":
      return `You do not have ${paths} yet. Your wait was ended so that you hear the news below. ${again}`;
  }
}
