import { isAbsolute, join } from "node:path";

const word = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\x60[^\x60]*\x60|\\.|[^\s;&|()<>'"\x60\\])+`;
// An unclosed quote ends a command. The quoted text holds the patch, and may hold a nested script before it.
const token = String.raw`#[^\n]*|\\\n|<<-?[ \t]*(?<until>${word})|\d*[<>]+&?[ \t]*(?:${word})?|(?<word>${word})|(?<end>&&|\|\||[\n;&|()'"])`;

const directoryCommands = /^(cd|pushd|popd)$/;
/** After one of these keywords, a command may run many times or not at all. */
const branching = /^(if|while|until|for|case|function)$/;
/** Words that may come before the real command. */
const commandPrefixes = /^(then|else|elif|do|!|builtin|command|eval|time|\w+=.*)$/s;

interface SimpleCommand {
  words: string[];
  /** The operator that ends the command. */
  end: string;
}

function unquoted(text: string): string {
  return text.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, single, double, escaped) => single ?? double ?? escaped);
}

function* commandsOf(script: string): Generator<SimpleCommand> {
  const tokens = new RegExp(token, "gs");
  let words: string[] = [];
  const hereDocuments: string[] = [];
  for (let found = tokens.exec(script); found; found = tokens.exec(script)) {
    const { until, word, end } = found.groups as Record<string, string | undefined>;
    if (until) hereDocuments.push(unquoted(until));
    if (word && (word !== "{" || words.length > 0)) words.push(word);
    if (!end) continue;
    yield { words, end };
    words = [];
    while (end === "\n" && hereDocuments.length > 0 && tokens.lastIndex < script.length) {
      const lineEnd = script.indexOf("\n", tokens.lastIndex) + 1 || script.length;
      if (script.slice(tokens.lastIndex, lineEnd).trim() === hereDocuments[0]) hereDocuments.shift();
      tokens.lastIndex = lineEnd;
    }
  }
}

/** The folder of a plain `cd FOLDER`. Undefined for any other command, or if the shell would expand the name. */
function destination(words: string[]): string | undefined {
  const [program, target, ...more] = words.filter((word) => word !== "--");
  if (program !== "cd" || target === undefined || more.length > 0) return undefined;
  const [expanded, bare] = [/'[^']*'|\\./g, /'[^']*'|"[^"]*"|\\./g].map((quoting) => target.replace(quoting, "_"));
  return /[$`]/.test(expanded as string) || /^[~-]|[*?]/.test(bare as string) ? undefined : unquoted(target);
}

/**
 * The shell's working folder after running `script`, which may be incomplete, relative to the starting folder.
 * Undefined if it cannot be known without running the script.
 */
export function folderAfter(script: string): string | undefined {
  const outer: (string | undefined)[] = [];
  let folder: string | undefined = "";
  let [before, hasBranched] = ["", false];
  for (const { words, end } of commandsOf(script)) {
    const [first = ""] = words;
    hasBranched ||= branching.test(first);
    const mayChangeFolder =
      [directoryCommands, branching, commandPrefixes].some((it) => it.test(first)) &&
      words.some((it) => directoryCommands.test(it));
    if (mayChangeFolder) {
      const isCertain = !hasBranched && before !== "||" && ![before, end].includes("|") && end !== "&";
      const target = isCertain ? destination(words) : undefined;
      if (target === undefined || isAbsolute(target)) folder = target;
      else if (folder !== undefined) folder = join(folder, target);
    }
    if (end === "(") outer.push(folder);
    if (end === ")" && outer.length > 0) folder = outer.pop();
    if (words.length > 0 || end !== "\n") before = end;
  }
  return folder;
}
