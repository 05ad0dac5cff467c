import { hasKeys } from "../scope/keys.js";
import type { Language } from "./language.js";
import { c } from "./languages/c/language.js";
import { cpp } from "./languages/cpp/language.js";
import { csharp } from "./languages/csharp/language.js";
import { javascript, typescript } from "./languages/ecmascript/language.js";
import { go } from "./languages/go/language.js";
import { java } from "./languages/java/language.js";
import { php } from "./languages/php/language.js";
import { python } from "./languages/python/language.js";
import { ruby } from "./languages/ruby/language.js";
import { rust } from "./languages/rust/language.js";

export const languages: Language[] = [typescript, javascript, python, go, rust, java, csharp, c, cpp, php, ruby];

export interface Grammar {
  name: string;
  files: RegExp;
  language: Language;
}

export const grammars: Grammar[] = languages.flatMap((language) =>
  Object.entries(language.grammars).map(([name, files]) => ({ name, files, language })),
);

export function grammarOf(path: string): Grammar | undefined {
  return grammars.find(({ files }) => files.test(path));
}

/** Whether a task can claim parts of this file. Loads no parser. */
export function hasSymbolsOrKeys(path: string): boolean {
  return hasSymbols(path) || hasKeys(path);
}

/** Whether this is a source file in one of the languages. */
export function hasSymbols(path: string): boolean {
  return grammarOf(path) !== undefined;
}
