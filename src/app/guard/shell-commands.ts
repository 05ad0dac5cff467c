// Finds the commands that a shell script runs, including those that another program runs for it.

import { basename } from "node:path";
import { split } from "shlex";
import type { Node } from "web-tree-sitter";
import { attempt } from "../../base/attempt.js";
import { withTree } from "../../symbols/parser.js";

const shells = /^(sh|bash|dash|zsh|ksh)$/;
const maxNesting = 8;

/** Programs that run the command in their arguments, each with its options that take a value. */
const wrappers = new Map(
  Object.entries({
    env: "-u --unset -C --chdir",
    sudo: "-u --user -g --group -D --chdir",
    xargs: "-I -n -P -L -d -E -s -a",
    timeout: "-s --signal -k --kill-after",
    npx: "-p --package -w --workspace",
    npm: "--package --prefix -w --workspace",
    pnpm: "--package -C --dir -F --filter",
    yarn: "-p --package --cwd",
    node: "-r --require --import",
    ...Object.fromEntries(
      "command builtin exec time nohup nice setsid stdbuf watch caffeinate doas bunx bun pnpx corepack"
        .split(" ")
        .map((name) => [name, ""]),
    ),
  }).map(([name, options]) => [name, options.split(" ")]),
);
/** An option, an assignment, a number such as a time limit, or the subcommand of a package manager. */
const beforeCommand = /^(-.*|\w+=.*|[\d.]+[smhd]?|exec|x|dlx|run)$/s;

interface Command {
  words: string[];
  /** The text that a here-document, a here-string or `echo` gives it to read. */
  input: string[];
}

function wordOf({ text }: Node): string {
  return attempt(() => split(text).join(" ")) ?? text;
}

function wordsOf(command: Node): string[] {
  const statement = command.parent?.type === "redirected_statement" ? command.parent : undefined;
  // The grammar takes the words after a redirection for more of its destinations.
  const later = (statement?.childrenForFieldName("redirect") ?? []).flatMap((redirect) => [
    ...redirect.childrenForFieldName("destination").slice(1),
    ...redirect.childrenForFieldName("argument"),
  ]);
  return [...command.childrenForFieldName("name"), ...command.childrenForFieldName("argument"), ...later].map(wordOf);
}

function inputOf(command: Node): string[] {
  const { parent, previousNamedSibling: before } = command;
  const isPiped = parent?.type === "pipeline";
  const [program, ...args] = isPiped && before?.type === "command" ? wordsOf(before) : [];
  // In `cat <<EOF | sh`, the pipeline is part of the redirection.
  const around = isPiped ? parent.parent : parent;
  const holder = around?.type === "redirected_statement" || around?.type === "heredoc_redirect" ? around : command;
  return [
    ...(program === "echo" || program === "printf" ? [args.join(" ")] : []),
    ...holder.descendantsOfType("heredoc_body").map((body) => body.text),
    ...holder.descendantsOfType("herestring_redirect").flatMap((it) => it.namedChildren.map(wordOf)),
  ];
}

async function parse(script: string): Promise<Command[]> {
  const parsed = await withTree("bash", script, (root) =>
    root.descendantsOfType("command").map((node) => ({ words: wordsOf(node), input: inputOf(node) })),
  );
  // The grammar rejects some valid scripts. Then anything after an operator or a quote may be a command.
  return (
    parsed ??
    script
      .split(/[;&|()`\n]|\s["']|\b(?:then|do|else)\b/)
      .map((part) => ({ words: part.match(/[^\s"'{}]+/g) ?? [], input: [] }))
  );
}

/** The command that a wrapper runs. */
function wrapped([program = "", ...args]: string[]): string[] {
  const name = basename(program);
  if (name === "find") return args.slice(args.findIndex((word) => /^-(exec|ok)(dir)?$/.test(word)) + 1 || args.length);
  const takesValue = wrappers.get(name);
  if (!takesValue || (name === "command" && /^-[vV]$/.test(args[0] ?? ""))) return [];
  const start = args.findIndex(
    (word, index) => !beforeCommand.test(word) && !takesValue.includes(args[index - 1] ?? "-"),
  );
  return start < 0 ? [] : args.slice(start);
}

/** The scripts that a command runs. */
function scriptsOf({ words: [program = "", ...args], input }: Command): string[] {
  if (program === "eval") return [args.join(" ")];
  if (!shells.test(basename(program))) return [];
  const flag = args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
  if (flag >= 0)
    return args
      .slice(flag + 1)
      .filter((word) => !word.startsWith("-"))
      .slice(0, 1);
  return args.every((word) => word.startsWith("-")) ? input : [];
}

/** Returns the words of each command. A word that the shell would expand is left as it is written. */
export async function commandsIn(script: string, depth = 0): Promise<string[][]> {
  const found: string[][] = [];
  for (const command of depth > maxNesting ? [] : await parse(script)) {
    for (let { words } = command; words.length > 0; words = wrapped(words)) {
      found.push(words);
      for (const inner of scriptsOf({ ...command, words })) found.push(...(await commandsIn(inner, depth + 1)));
    }
  }
  return found;
}
