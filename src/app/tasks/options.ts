import { join } from "shlex";
import type { Option } from "../../model/outcome.js";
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
