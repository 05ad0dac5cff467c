import type { Node } from "web-tree-sitter";
import type { Reader } from "./reader.js";

/** A programming language in which a task can claim single symbols. Most commands load this, so keep it small. */
export interface Language {
  /** The name to show to people and agents. */
  name: string;
  /** The file names that each grammar parses. The key NAME stands for the file `tree-sitter-NAME.wasm`. */
  grammars: Record<string, RegExp>;
  /** Imports the rest of the language, when the first file is parsed. */
  load(): Promise<Syntax>;
}

/** How to find the declarations and imports of a language. */
export interface Syntax {
  /** Reads one top-level statement. */
  read: Reader;
  /**
   * Rewrites valid source that the grammar would reject. It must not move any line. A line that it empties belongs to
   * the declaration around it. Undefined if the source is too unclear for an outline.
   */
  preprocess?(source: string): string | undefined;
  /** For each line, the conditions of the `#if` blocks around it. */
  conditionsOf?(source: string): string[];
  /** The visibility that a label such as `private` gives to the members after it. Undefined for any other node. */
  visibilityFrom?(node: Node): string | undefined;
  /** Rewrites a name that a user typed as the outline would have it. */
  plainName?(typed: string): string;
  /** The types of the nodes that stand before a declaration and belong to it, such as decorators. */
  prefixNodes?: string[];
  /** The same, for nodes that their type does not tell apart. */
  isPrefix?(node: Node): boolean;
  /** The types of the nodes that stand after a declaration and belong to it, such as the text of a heredoc. */
  suffixNodes?: string[];
  /** Whether a prefix limits its declaration to some builds. */
  isBuildCondition?(prefix: Node): boolean;
  /** Matches the line that every file must start with, such as `package main`. */
  packageClause?: RegExp;
  /** Matches an import that lists names without braces. Its groups are the text before, the list, and the text after. */
  importList?: RegExp;
  /** Matches a line of an import whose position matters, such as one that is there only for its side effects. */
  orderedImport?: RegExp;
  /** Matches an import that must stand before those that do not match. */
  leadingImport?: RegExp;
  /** True if an import may depend on the ones before it, so that a merge must keep the order of each side. */
  importsRunInOrder?: boolean;
}
