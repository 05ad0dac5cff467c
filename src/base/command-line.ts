// Reads what a configured shell command runs. It expands no variables, and opens no scripts.

import { split } from "shlex";

const token = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|[<>]&|&>|./gs;

/** Splits at operators, brackets and substitutions outside quotes. */
export function simpleCommands(command: string): string[] {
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

/** A word that may stand before a command's program. */
export const prefixWord = /^(\w+=.*|[!{]|if|then|elif|else|while|until|do|env|exec|command|time|nohup)$/s;

export function wordsOf(command: string): string[] {
  try {
    return split(command);
  } catch {
    // An unclosed quote.
    return command.trim().split(/\s+/);
  }
}

/** The script of `sh -c SCRIPT`. */
export function inlineScript([program = "", flag = "", script]: string[]): string | undefined {
  return /(^|\/)(ba|da|z)?sh$/.test(program) && /^-\w*c$/.test(flag) ? script : undefined;
}

/** Each program that a command starts, followed by its arguments. */
export function invocationsOf(command: string): string[][] {
  return simpleCommands(command.replace(/^[ \t]*#.*$/gm, "")).flatMap((simple) => {
    const words = wordsOf(simple);
    while (prefixWord.test(words[0] ?? "")) words.shift();
    const script = inlineScript(words);
    return script ? invocationsOf(script) : words.length > 0 ? [words] : [];
  });
}
