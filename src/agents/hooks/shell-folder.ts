import { isAbsolute, join } from "node:path";

const word = String.raw`(?:'[^']*'|"(?:\\.|[^"\\])*"|\x60[^\x60]*\x60|\\.|[^\s;&|()<>'"\x60\\])+`;
// A quote that is never closed holds the patch, and perhaps a script of its own before that.
const token = String.raw`#[^\n]*|\\\n|<<-?[ \t]*(?<until>${word})|\d*[<>]+&?[ \t]*(?:${word})?|(?<word>${word})|(?<end>&&|\|\||[\n;&|()'"])`;

const movers = /^(cd|pushd|popd)$/;
/** After these, not every command is run once. */
const branching = /^(if|while|until|for|case|function)$/;
/** These run the command that follows them. */
const leading = /^(then|else|elif|do|!|builtin|command|eval|time|\w+=.*)$/s;

interface SimpleCommand {
  words: string[];
  /** The operator that ends it. */
  end: string;
}

function unquoted(text: string): string {
  return text.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, (_, single, double, escaped) => single ?? double ?? escaped);
}

function* commandsOf(script: string): Generator<SimpleCommand> {
  const tokens = new RegExp(token, "gs");
  let words: string[] = [];
  const documents: string[] = [];
  for (let found = tokens.exec(script); found; found = tokens.exec(script)) {
    const { until, word, end } = found.groups as Record<string, string | undefined>;
    if (until) documents.push(unquoted(until));
    if (word && (word !== "{" || words.length > 0)) words.push(word);
    if (!end) continue;
    yield { words, end };
    words = [];
    while (end === "\n" && documents.length > 0 && tokens.lastIndex < script.length) {
      const lineEnd = script.indexOf("\n", tokens.lastIndex) + 1 || script.length;
      if (script.slice(tokens.lastIndex, lineEnd).trim() === documents[0]) documents.shift();
      tokens.lastIndex = lineEnd;
    }
  }
}

/** Undefined unless it is `cd` with one folder that is spelt out. */
function destination(words: string[]): string | undefined {
  const [program, target, ...more] = words.filter((word) => word !== "--");
  if (program !== "cd" || target === undefined || more.length > 0) return undefined;
  const [expanded, bare] = [/'[^']*'|\\./g, /'[^']*'|"[^"]*"|\\./g].map((quoting) => target.replace(quoting, "_"));
  return /[$`]/.test(expanded as string) || /^[~-]|[*?]/.test(bare as string) ? undefined : unquoted(target);
}

/** Where a shell stands at the end of this start of a script, relative to where it began. Undefined if only it knows. */
export function folderAfter(script: string): string | undefined {
  const outer: (string | undefined)[] = [];
  let folder: string | undefined = "";
  let [before, hasBranched] = ["", false];
  for (const { words, end } of commandsOf(script)) {
    const [first = ""] = words;
    hasBranched ||= branching.test(first);
    const mayMove = [movers, branching, leading].some((it) => it.test(first)) && words.some((it) => movers.test(it));
    if (mayMove) {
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
