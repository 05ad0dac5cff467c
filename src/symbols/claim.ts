import { coversName, topLevelOf } from "../scope/symbols.js";

export interface SymbolClaim {
  /** The symbols that the task holds, or the whole file except some symbols. */
  mine: string[] | { except: string[] };
  /** The names that other live tasks hold in this file. */
  others: string[];
}

/** Whether a claim has the lines of a symbol that are outside its members. "" stands for the file. */
export function holdsLinesOf({ mine }: SymbolClaim, name: string): boolean {
  const covers = (claimed: string) => coversName(claimed, topLevelOf(name));
  return Array.isArray(mine) ? mine.some(covers) : !mine.except.some(covers);
}

export interface SymbolVerdict {
  /** The symbols that were changed without a claim, and "(top level)" for lines outside any. Empty if `wholeFile`. */
  undeclared: string[];
  /** True if the change cannot be judged by symbol, so that only a claim on the whole file covers it. */
  wholeFile: boolean;
  /** The new text without its undeclared changes. Undefined when the file should not exist. */
  trimmed: string | undefined;
}
