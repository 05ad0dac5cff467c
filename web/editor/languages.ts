import { StreamLanguage, type StreamParser } from "@codemirror/language";
import type { Extension } from "@codemirror/state";

const stream = (parser: StreamParser<unknown>) => StreamLanguage.define(parser);
const clike = () => import("@codemirror/legacy-modes/mode/clike");

const languages: [RegExp, () => Promise<Extension>][] = [
  [/\.[cm]?jsx?$/i, async () => (await import("@codemirror/lang-javascript")).jsxLanguage],
  [/\.[cm]?ts$/i, async () => (await import("@codemirror/lang-javascript")).typescriptLanguage],
  [/\.tsx$/i, async () => (await import("@codemirror/lang-javascript")).tsxLanguage],
  [/\.pyi?$/i, async () => (await import("@codemirror/lang-python")).pythonLanguage],
  [/\.jsonc?$/i, async () => (await import("@codemirror/lang-json")).jsonLanguage],
  [/\.(s?css|less)$/i, async () => (await import("@codemirror/lang-css")).cssLanguage],
  [/\.(html?|vue|svelte|xml|svg)$/i, async () => (await import("@codemirror/lang-html")).htmlLanguage],
  [/\.(mdx?|markdown)$/i, async () => (await import("@codemirror/lang-markdown")).markdownLanguage],
  [/\.go$/i, async () => stream((await import("@codemirror/legacy-modes/mode/go")).go)],
  [/\.rs$/i, async () => stream((await import("@codemirror/legacy-modes/mode/rust")).rust)],
  [/\.rb$/i, async () => stream((await import("@codemirror/legacy-modes/mode/ruby")).ruby)],
  [/\.(ba|z)?sh$/i, async () => stream((await import("@codemirror/legacy-modes/mode/shell")).shell)],
  [/\.ya?ml$/i, async () => stream((await import("@codemirror/legacy-modes/mode/yaml")).yaml)],
  [/\.toml$/i, async () => stream((await import("@codemirror/legacy-modes/mode/toml")).toml)],
  [/\.sql$/i, async () => stream((await import("@codemirror/legacy-modes/mode/sql")).standardSQL)],
  [/\.swift$/i, async () => stream((await import("@codemirror/legacy-modes/mode/swift")).swift)],
  [/\.java$/i, async () => stream((await clike()).java)],
  [/\.kts?$/i, async () => stream((await clike()).kotlin)],
  [/\.cs$/i, async () => stream((await clike()).csharp)],
  [/\.(c|cc|[ch]pp|h)$/i, async () => stream((await clike()).cpp)],
];

export async function languageOf(path: string): Promise<Extension> {
  return (await languages.find(([pattern]) => pattern.test(path))?.[1]()) ?? [];
}
