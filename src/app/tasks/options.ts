import { join } from "shlex";
import type { CardAction } from "../../model/cards/action.js";
import type { Subject } from "../../model/cards/resolution.js";
import type { Option } from "../../model/outcome.js";
import type { Place, ScopeInput } from "../../scope/parse.js";

export function option(name: string, args: string[], description: string): Option {
  return { name, command: join(["ambit", ...args]), description };
}

/** Returns an option with the command `ambit VERB TASK`. */
export function taskOption(verb: string, task: string, description: string): Option {
  return option(verb, [verb, task], description);
}

export function scopeFlags({ write = [], share = [], read = [] }: ScopeInput): string[] {
  return [
    ...write.flatMap((it) => ["-w", it]),
    ...share.flatMap((it) => ["-s", it]),
    ...read.flatMap((it) => ["-r", it]),
  ];
}

/** Converts a pattern relative to the repository root into one relative to the caller's folder. */
export function relativePattern({ cwd }: Place, pattern: string): string {
  const up = cwd ? "../".repeat(cwd.split("/").length) : "";
  return pattern.replace(/^!?/, (bang) => bang + (up || (pattern.startsWith("-") ? "./" : "")));
}

function resolveArgs(subject: Subject): string[] {
  if (subject.kind === "pull") return ["--pr", String(subject.number)];
  return subject.kind === "task" ? [subject.task] : ["--branch", subject.branch, "--base", subject.base];
}

/** Renders a card's action as a command that the user can paste. */
export function optionFor(action: CardAction): Option {
  const { kind, description } = action;
  const ambit = (...args: string[]) => option(kind, args, description);
  const answer = "needsAnswer" in action && action.needsAnswer ? ["ANSWER"] : [];
  switch (action.kind) {
    case "allow":
    case "trim":
    case "land":
      return ambit(kind, action.task, ...(action.version ? ["--seen", action.version] : []));
    case "diff":
    case "release":
    case "resume":
      return ambit(kind, action.task, ...answer);
    case "narrow":
      return ambit(kind, action.task, ...action.patterns);
    case "claim":
      return ambit(kind, action.intent, ...scopeFlags({ write: action.patterns }));
    case "resolve":
      return ambit(kind, ...resolveArgs(action.subject));
    case "retry":
    case "close":
      return ambit("cards", kind, action.card, ...answer);
    case "accept":
    case "clear":
      return ambit("cards", kind, action.card, (action.commit ?? "").slice(0, 16));
    case "read-fork":
      return { name: "look", command: `git diff ${action.base}...${action.commit}`, description };
    case "read-merge":
      return { name: "look", command: `git show ${action.commit}`, description };
  }
}
