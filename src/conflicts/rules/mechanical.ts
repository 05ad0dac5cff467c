import { hasKeys } from "../../scope/keys.js";
import { hasSymbols } from "../../symbols/languages.js";
import { outline } from "../../symbols/outline.js";
import { lineKey } from "../../symbols/parts.js";
import { joinText, splitText } from "../../symbols/text.js";
import { isChangelog } from "./changelog.js";
import { mergeChangelog } from "./changelog-entries.js";
import { mergeData } from "./data/merge.js";
import { mergeDeclarations } from "./declarations.js";
import { mergeImports } from "./imports.js";
import { mergeNeighbours } from "./neighbours.js";
import { type Merged, mapSides, pickChanged, type Sides } from "./sides.js";
import { mergeLines } from "./three-way.js";
import { verifyMerge } from "./verify.js";

const CODE_RULES = Object.entries({
  imports: mergeImports,
  declarations: mergeDeclarations,
  neighbours: mergeNeighbours,
});

/**
 * Merges a conflicting file by rule. Undefined unless a rule merges every conflict. `base` is "" if both sides added
 * the file.
 */
export async function mergeByRule(path: string, sides: Sides): Promise<{ text: string; rules: string[] } | undefined> {
  const merged = await mergeAndVerify(path, sides);
  if (merged || !hasKeys(path)) return merged;
  // The incoming side's keys come first, which may be wrong: a new TOML table would take in the other side's new key.
  return mergeAndVerify(path, { ...sides, current: sides.incoming, incoming: sides.current });
}

async function mergeAndVerify(path: string, sides: Sides) {
  const texts = mapSides(sides, splitText);
  const lines = mapSides(texts, (text) => text.lines);
  const merged = await applyRules(path, lines);
  if (!merged) return undefined;
  const mergeFlag = (name: "bom" | "unterminated") => pickChanged(mapSides(texts, (text) => text[name])) === true;
  const text = joinText({ lines: merged.lines, bom: mergeFlag("bom"), unterminated: mergeFlag("unterminated") });
  return (await verifyMerge(path, sides, text)) ? { text, rules: merged.rules } : undefined;
}

async function applyRules(path: string, lines: Sides<string[]>): Promise<Merged | undefined> {
  const sources = mapSides(lines, (side) => side.join(""));
  if (hasSymbols(path)) return mergeCode(path, sources, lines);
  return isChangelog(path) ? mergeChangelog(lines) : mergeData(path, sources);
}

async function mergeCode(path: string, sources: Sides, lines: Sides<string[]>): Promise<Merged | undefined> {
  const [base, current, incoming] = await Promise.all(
    [sources.base, sources.current, sources.incoming].map((source) => outline(path, source)),
  );
  if (!base || !current || !incoming) return undefined;
  const outlines = { base, current, incoming };
  const keys = mapSides(outlines, (side) => side.lines.map(lineKey));
  return mergeLines(lines, keys, (conflict) => {
    for (const [rule, merge] of CODE_RULES) {
      const merged = merge(conflict, outlines);
      if (merged) return { lines: merged, rules: [rule] };
    }
    return undefined;
  });
}
