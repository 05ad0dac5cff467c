import { type Fields, optionalText, requiredText } from "./fields.js";

export interface Edit {
  /** The path as the model gave it. It may be relative to the call's `cwd`. */
  path: string;
  deletes?: boolean;
  /** The file's text after the edit, or undefined if it cannot be predicted. */
  apply?(before: string | undefined): string | undefined;
}

export type EditReader = (input: Fields) => Edit[];

export function wholeFile(pathKey: string): EditReader {
  return (input) => [{ path: requiredText(input, pathKey), apply: () => optionalText(input, "content") }];
}

/**
 * Applies a replacement if it matches exactly. Near matches give undefined, because each CLI handles them differently.
 */
function applyReplacement(before: string | undefined, from: string, to: string, all: boolean): string | undefined {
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
    return [{ path, apply: (before) => applyReplacement(before, from, to, input[allKey] === true) }];
  };
}

export function pathOnly(pathKey: string): EditReader {
  return (input) => [{ path: requiredText(input, pathKey) }];
}
