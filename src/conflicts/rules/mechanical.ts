import { hasSymbols } from "../../symbols/languages.js";
import { outline } from "../../symbols/outline.js";
import { lineKey } from "../../symbols/parts.js";
import { joinText, splitText } from "../../symbols/text.js";
import { isChangelog } from "./changelog.js";
import { mergeChangelog } from "./changelog-entries.js";
import { mergeDeclarations } from "./declarations.js";
import { isFaithful } from "./guard.js";
import { mergeImports } from "./imports.js";
import { mergeJson } from "./json.js";
import { isJson } from "./json-tree.js";
import { type Merged, mapSides, pickChanged, type Sides } from "./sides.js";
import { mergeLines } from "./three-way.js";

const CODE_RULES = Object.entries({ imports: mergeImports, declarations: mergeDeclarations });

/** Settles a text conflict by rule. Undefined unless every conflict in the file is settled. `base` is "" for add/add. */
export async function mergeMechanically(
  path: string,
  sides: Sides,
): Promise<{ text: string; rules: string[] } | undefined> {
  const texts = mapSides(sides, splitText);
  const lines = mapSides(texts, (text) => text.lines);
  const merged = await applyRules(path, lines);
  if (!merged) return undefined;
  const flag = (name: "bom" | "unterminated") => pickChanged(mapSides(texts, (text) => text[name])) === true;
  const text = joinText({ lines: merged.lines, bom: flag("bom"), unterminated: flag("unterminated") });
  return (await isFaithful(path, sides, text)) ? { text, rules: merged.rules } : undefined;
}

async function applyRules(path: string, lines: Sides<string[]>): Promise<Merged | undefined> {
  const sources = mapSides(lines, (side) => side.join(""));
  if (hasSymbols(path)) return mergeCode(path, sources, lines);
  if (isChangelog(path)) return mergeChangelog(lines);
  const json = isJson(path) ? mergeJson(path, sources) : undefined;
  return json === undefined ? undefined : { lines: splitText(json).lines, rules: ["json"] };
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
      const settled = merge(conflict, outlines);
      if (settled) return { lines: settled, rules: [rule] };
    }
    return undefined;
  });
}
