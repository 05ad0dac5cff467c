// Holds the commands that Ambit advises against its real command line.

import type { Command } from "commander";
import { split } from "shlex";
import { createProgram } from "../../../src/cli/program.js";

/** Stands for a part of a text that is known only when Ambit runs. */
export const unknown = "UNKNOWN";

const program = createProgram({ json: false, trailing: [] });
const subcommand = (parent: Command, name: string) => parent.commands.find((it) => it.name() === name);
const optionOf = (command: Command, flag: string) =>
  command.options.find(({ long, short }) => flag.split("=")[0] === long || flag === short);

/** Why the command line would reject these words. Unless they are `whole`, they may only mention a command. */
export function faultIn(words: string[], whole = true): string | undefined {
  const own = words.includes("--") ? words.slice(0, words.indexOf("--")) : [...words];
  let command = program;
  while (subcommand(command, own[0])) command = subcommand(command, own.shift());
  if (own[0]?.startsWith(unknown) && command.commands.length > 0) return undefined;
  if (command === program) return own.every((it) => /^--(help|version)$/.test(it)) ? undefined : `no command ${own[0]}`;
  let operands = 0;
  for (let word = own.shift(); word !== undefined; word = own.shift()) {
    if (word === "--help") return undefined;
    const option = /^--?[a-z]/.test(word) ? optionOf(command, word) : null;
    if (option === undefined) return `no flag ${word}`;
    if (!option) operands++;
    else if (option.required && !word.includes("=") && own.shift() === undefined && whole)
      return `${word} needs a value`;
  }
  const expected = command.registeredArguments;
  const mayBeFlags = words.filter((it) => it.includes(unknown)).length;
  if (operands - mayBeFlags > expected.length && !expected.at(-1)?.variadic) return "too many arguments";
  if (whole && operands < expected.filter(({ required }) => required).length) return "too few arguments";
  const lacking = command.options.find(({ mandatory, long }) => mandatory && !words.includes(long));
  return whole && lacking ? `no ${lacking.long}` : undefined;
}

/** A command follows a colon, or stands alone on its line, in brackets, or between backticks as a mention. */
const advice =
  /`ambit ([^`\n]*)`|\(ambit ([^)\n]*?)(?:\)| \| )|(?:^\s*|: |; |run )ambit ((?:"[^"\n]*"|'[^'\n]*'|(?![.,;] | [|<>#] )[^\n])*)/gm;

export function commandsIn(text: string): { words: string[]; whole: boolean }[] {
  return [...text.matchAll(advice)].map(([, mention, bracketed, pasteable]) => ({
    words: (mention ?? bracketed ?? pasteable).replace(/\.$/, "").match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [],
    whole: mention === undefined,
  }));
}

export function faultsInText(text: string): string[] {
  return commandsIn(text).flatMap(({ words, whole }) => {
    const fault = faultIn(words, whole);
    return fault ? `ambit ${words.join(" ")}: ${fault}` : [];
  });
}

/** The faults in all that a reply advises. A flag that a hint names by itself must belong to the command that ran. */
export function faultsInReply(args: string[], reply): string[] {
  const cards = [reply.card ?? [], reply.cards ?? []].flat();
  const options = [reply.options ?? [], ...cards.map(({ actions = [] }) => actions)].flat();
  const hints: string[] = reply.error?.hints ?? [];
  const ran = args.filter((word) => word !== "--json").slice(0, args.includes("cards") ? 2 : 1);
  const flags = (ran.length > 0 ? hints : [])
    .filter((hint) => !/\b(ambit|git|npm) /.test(hint.replace(/\(git [^)]*\)/g, "")))
    .flatMap((hint) => hint.match(/(?<=\bwith )--[a-z-]+/g) ?? []);
  return [
    ...options
      .filter(({ command }) => command.startsWith("ambit "))
      .flatMap(({ command }) => faultIn(split(command).slice(1))?.concat(` in ${command}`) ?? []),
    ...[...hints, ...(reply.notes ?? [])].flatMap(faultsInText),
    ...flags.flatMap((flag) => faultIn([...ran, flag], false)?.concat(` for ambit ${ran.join(" ")}`) ?? []),
    ...(reply.results ?? []).flatMap((result) => faultsInReply(args, result)),
  ];
}
