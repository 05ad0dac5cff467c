import { inlineScript, prefixWord, simpleCommands, wordsOf } from "../base/command-line.js";

/**
 * The first rule that denies a shell command, or any simple command in it. In a rule `*` matches anything and the rest
 * is literal. This guards against mistakes: it does not look inside scripts or expand variables.
 */
export function deniedBy(command: string, rules: string[]): string | undefined {
  const forms = [command, ...simpleCommands(command).flatMap(formsOf)].map(normalizeSpaces).filter(Boolean);
  return rules.find((rule) => {
    const pattern = toPattern(normalizeSpaces(rule));
    return forms.some((form) => pattern.test(form));
  });
}

function normalizeSpaces(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}

function toPattern(rule: string): RegExp {
  const source = rule
    .replace(/[.+?^${}()|[\]\\]/g, "\\$&")
    .replace(/\*+/g, ".*")
    // A trailing ` *` also matches a command with no arguments.
    .replace(/ \.\*$/, "( .*)?");
  return new RegExp(`^${source}$`);
}

/** The command as written, then unquoted, then without each prefix word (such as `env`) before the program. */
function formsOf(command: string): string[] {
  const words = wordsOf(command);
  const forms = [command, words.join(" ")];
  while (prefixWord.test(words[0] ?? "")) {
    words.shift();
    forms.push(words.join(" "));
  }
  const script = inlineScript(words);
  return script ? [...forms, ...simpleCommands(script).flatMap(formsOf)] : forms;
}
