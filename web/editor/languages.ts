import { type Language, StreamLanguage, type StreamParser } from "@codemirror/language";
import { markerLike } from "./markers.js";

// These are line-based tokenizers, because a grammar cannot parse a file with conflict markers and both sides in it.

const clike = () => import("@codemirror/legacy-modes/mode/clike");
const javascript = () => import("@codemirror/legacy-modes/mode/javascript");

const modes: [RegExp, () => Promise<StreamParser<unknown>>][] = [
  [/\.[cm]?jsx?$/i, async () => (await javascript()).javascript],
  [/\.[cm]?tsx?$/i, async () => (await javascript()).typescript],
  [/\.jsonc?$/i, async () => (await javascript()).json],
  [/\.pyi?$/i, async () => (await import("@codemirror/legacy-modes/mode/python")).python],
  [/\.(s?css|less)$/i, async () => (await import("@codemirror/legacy-modes/mode/css")).css],
  [/\.(html?|vue|svelte|xml|svg)$/i, async () => (await import("@codemirror/legacy-modes/mode/xml")).html],
  [/\.go$/i, async () => (await import("@codemirror/legacy-modes/mode/go")).go],
  [/\.rs$/i, async () => (await import("@codemirror/legacy-modes/mode/rust")).rust],
  [
    /\.(rb|rake|gemspec)$|(^|\/)(Gem|Rake)file$/i,
    async () => (await import("@codemirror/legacy-modes/mode/ruby")).ruby,
  ],
  [/\.(ba|z)?sh$/i, async () => (await import("@codemirror/legacy-modes/mode/shell")).shell],
  [/\.ya?ml$/i, async () => (await import("@codemirror/legacy-modes/mode/yaml")).yaml],
  [/\.toml$/i, async () => (await import("@codemirror/legacy-modes/mode/toml")).toml],
  [/\.sql$/i, async () => (await import("@codemirror/legacy-modes/mode/sql")).standardSQL],
  [/\.swift$/i, async () => (await import("@codemirror/legacy-modes/mode/swift")).swift],
  [/\.java$/i, async () => (await clike()).java],
  [/\.kts?$/i, async () => (await clike()).kotlin],
  [/\.cs$/i, async () => (await clike()).csharp],
  [/\.(c|cc|hh|[chit]pp|[ch]xx|h|inl)$/i, async () => (await clike()).cpp],
  [/\.php$/i, async () => (await import("./php.js")).php],
];

const languages = new Map<StreamParser<unknown>, Language>();

export async function languageOf(path: string): Promise<Language | undefined> {
  const mode = await modes.find(([pattern]) => pattern.test(path))?.[1]();
  if (!mode) return undefined;
  const token: typeof mode.token = (stream, state) =>
    stream.sol() && stream.match(markerLike) ? null : mode.token(stream, state);
  if (!languages.has(mode)) languages.set(mode, StreamLanguage.define({ ...mode, token }));
  return languages.get(mode);
}
