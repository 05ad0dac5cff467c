import { split } from "shlex";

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

const token = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|[<>]&|&>|./gs;

/** Splits at operators, brackets and substitutions outside quotes. */
function simpleCommands(command: string): string[] {
  const commands: string[] = [];
  let current = "";
  for (const [text] of command.matchAll(token)) {
    if (/^[;&|()`\n]$/.test(text)) {
      commands.push(current);
      current = "";
    } else if (text !== "\\\n") {
      current += text;
    }
    // Substitutions still run inside double quotes.
    const substitutions = text.startsWith('"') ? text.matchAll(/\$\(([^)]*)|`([^`]*)`/g) : [];
    for (const [, bracketed, ticked] of substitutions) commands.push(...simpleCommands(bracketed ?? ticked ?? ""));
  }
  return [...commands, current];
}

const prefixWord = /^(\w+=.*|[!{]|if|then|elif|else|while|until|do|env|exec|command|time|nohup)$/s;

/** The command as written, then unquoted, then without each prefix word (such as `env`) before the program. */
function formsOf(command: string): string[] {
  const words = wordsOf(command);
  const forms = [command, words.join(" ")];
  while (prefixWord.test(words[0] ?? "")) {
    words.shift();
    forms.push(words.join(" "));
  }
  const [program = "", flag = "", script] = words;
  const nested = /(^|\/)(ba|da|z)?sh$/.test(program) && /^-\w*c$/.test(flag) && script;
  return nested ? [...forms, ...simpleCommands(script).flatMap(formsOf)] : forms;
}

function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    // An unclosed quote.
    return normalizeSpaces(command).split(" ");
  }
}
