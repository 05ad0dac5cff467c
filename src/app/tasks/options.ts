import { join } from "shlex";
import type { CardAction } from "../../model/card-action.js";
import type { Option } from "../../model/outcome.js";
import type { Subject } from "../../model/resolution.js";
import type { Place, ScopeInput } from "../../scope/parse.js";

export function option(name: string, words: string[], description: string): Option {
  return { name, command: join(["ambit", ...words]), description };
}

/** A command of the form `ambit VERB TASK`. */
export function onTask(verb: string, task: string, description: string): Option {
  return option(verb, [verb, task], description);
}

export function scopeFlags({ write = [], share = [], read = [] }: ScopeInput): string[] {
  return [
    ...write.flatMap((it) => ["-w", it]),
    ...share.flatMap((it) => ["-s", it]),
    ...read.flatMap((it) => ["-r", it]),
  ];
}

/** A pattern for the repository's root, as it must be typed where the caller stands. */
export function typedFrom({ cwd }: Place, pattern: string): string {
  const up = cwd ? "../".repeat(cwd.split("/").length) : "";
  return pattern.replace(/^!?/, (bang) => bang + (up || (pattern.startsWith("-") ? "./" : "")));
}

function resolveWords(subject: Subject): string[] {
  if (subject.kind === "pull") return ["--pr", String(subject.number)];
  return subject.kind === "task" ? [subject.task] : ["--branch", subject.branch, "--base", subject.base];
}

/** A card's action, as a command to paste. */
export function optionFor(action: CardAction): Option {
  const { kind, description } = action;
  const ambit = (...words: string[]) => option(kind, words, description);
  const answer = "needsAnswer" in action && action.needsAnswer ? ["ANSWER"] : [];
  switch (action.kind) {
    case "diff":
    case "allow":
    case "trim":
    case "release":
    case "land":
    case "resume":
      return ambit(kind, action.task, ...answer);
    case "narrow":
      return ambit(kind, action.task, ...action.patterns);
    case "claim":
      return ambit(kind, action.intent, ...scopeFlags({ write: action.patterns }));
    case "resolve":
      return ambit(kind, ...resolveWords(action.subject));
    case "retry":
    case "close":
    case "accept":
      return ambit("cards", kind, action.card, ...answer);
    case "clear":
      return ambit("cards", kind, action.card, (action.commit ?? "").slice(0, 16));
    case "read-fork":
      return { name: "look", command: `git diff HEAD...${action.commit}`, description };
    case "read-merge":
      return { name: "look", command: `git show refs/ambit/${action.card}/resolved`, description };
  }
}
