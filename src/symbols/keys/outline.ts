import { coversName } from "../../scope/symbols.js";
import type { Outline } from "../outline.js";
import { formatOf, readKeys } from "./formats.js";
import { allKeys } from "./tree.js";

export interface KeyOutline {
  symbols: Pick<Outline["symbols"][number], "name" | "kind" | "startLine">[];
  /** Resolves a name that a user typed. A name inside a value that cannot be divided stands for that value. */
  resolve(typed: string): { name: string; exists: boolean };
}

/** Returns undefined if the file cannot be claimed by key. */
export async function keyOutline(path: string, text: string): Promise<KeyOutline | undefined> {
  const format = await formatOf(path);
  const root = readKeys(format, text);
  if (!root) return undefined;
  const keys = allKeys(root);
  return {
    symbols: keys.map(({ name, line }) => ({ name, kind: "key", startLine: line })),
    resolve(spelled) {
      const typed = format.canonical?.(spelled) ?? spelled;
      const found =
        keys.find(({ name }) => name === typed) ?? keys.find((key) => !key.keys && coversName(key.name, typed));
      return { name: found?.name ?? typed, exists: found !== undefined };
    },
  };
}
