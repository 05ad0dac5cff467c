const mention = /\bambit(-cli|\.cjs)?(@\S+)?\\?["']?\s/;
const program = /(^|\/)ambit(-cli|\.cjs)?(@[^/]+)?$/;

const personOnly = ["allow", "trim", "undo", "resume", "tell", "retarget", "init", "resolve", "worker", "move-store"];
const personOnlyOnCards = ["close", "accept", "clear", "retry"];

/** Returns Ambit's own arguments in each call of it that a shell command makes, without `--json`. */
export async function ambitCalls(shell: string | undefined): Promise<string[][]> {
  // Loading the parser takes longer than the rest of the guard.
  if (!shell || !mention.test(shell)) return [];
  const commands = await (await import("./shell-commands.js")).commandsIn(shell);
  return commands
    .filter(([name = ""]) => program.test(name))
    .map(([, ...words]) => {
      // A package manager takes a `--` before the arguments. A later one starts an agent's command.
      const args = words[0] === "--" ? words.slice(1) : words;
      return args.slice(0, args.includes("--") ? args.indexOf("--") : undefined).filter((word) => word !== "--json");
    })
    .filter((args) => !args.includes("--help") && !args.includes("-h"));
}

/** Returns why an agent may not make one of these calls, or undefined if it may make them all. */
export function whyPersonOnly(calls: string[][], { hasReview }: { hasReview: boolean }): string | undefined {
  for (const [verb = "", ...args] of calls) {
    if (verb === "land" && hasReview)
      return "A person reviews and lands this task. Run `ambit propose` instead, and tell the user.";
    const reserved =
      (personOnly.includes(verb) && verb) ||
      (verb === "cards" && personOnlyOnCards.includes(args[0] ?? "") && `cards ${args[0]}`) ||
      (verb === "land" && args.includes("--all") && "land --all") ||
      (verb === "doctor" && args.includes("--rebuild") && "doctor --rebuild");
    if (reserved) return `Only a person may run \`ambit ${reserved}\`. Tell the user what you need, and why.`;
  }
  return undefined;
}
