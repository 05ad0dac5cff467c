import type { Syntax } from "../../language.js";
import { simplify } from "../cpp/simplify.js";
import { syntax as cpp } from "../cpp/syntax.js";

export const syntax: Syntax = {
  ...cpp,
  // C has no overloads, so two definitions of one name are duplicates, whatever their parameters.
  read: (node) =>
    cpp
      .read(node)
      .map((found) =>
        found.role === "symbol" && found.kind === "function" && found.slot
          ? { ...found, slot: found.slot.replace(/\(.*/s, "") }
          : found,
      ),
  preprocess: (source) => simplify(source, "c"),
};
