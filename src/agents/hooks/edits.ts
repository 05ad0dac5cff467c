import { type Fields, optionalText, requiredText } from "./fields.js";

export interface Edit {
  /** As the model gave it, so perhaps relative to the call's `cwd`. */
  path: string;
  deletes?: boolean;
  /** The file's text after the edit, or undefined where that cannot be worked out. */
  apply?(before: string | undefined): string | undefined;
}

export type EditReader = (input: Fields) => Edit[];

export function wholeFile(pathKey: string): EditReader {
  return (input) => [{ path: requiredText(input, pathKey), apply: () => optionalText(input, "content") }];
}

/** Only exact matches are followed: each CLI has its own guesses for text that nearly matches. */
function replaced(before: string | undefined, from: string, to: string, all: boolean): string | undefined {
  if (from === "") return before ? undefined : to;
  if (before === undefined) return undefined;
  // Models are shown LF, and the CLIs keep the file's own line endings.
  const asInFile = (text: string) => (before.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text);
  const pieces = before.split(asInFile(from));
  return pieces.length === 2 || (all && pieces.length > 2) ? pieces.join(asInFile(to)) : undefined;
}

export function replacement(pathKey: string, fromKey: string, toKey: string, allKey: string): EditReader {
  return (input) => {
    const [from, to] = [optionalText(input, fromKey), optionalText(input, toKey)];
    const path = requiredText(input, pathKey);
    if (from === undefined || to === undefined) return [{ path }];
    return [{ path, apply: (before) => replaced(before, from, to, input[allKey] === true) }];
  };
}

export function pathOnly(pathKey: string): EditReader {
  return (input) => [{ path: requiredText(input, pathKey) }];
}
