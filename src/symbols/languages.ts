export type Grammar = "typescript" | "tsx" | "javascript" | "python" | "go" | "rust" | "java";

const EXTENSIONS: [RegExp, Grammar][] = [
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.([cm]?js|jsx)$/, "javascript"],
  [/\.pyi?$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
];

export function grammarOf(path: string): Grammar | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}

/** Whether a claim can be narrowed to symbols of this file. It loads no parser. */
export function hasSymbols(path: string): boolean {
  return grammarOf(path) !== undefined;
}
