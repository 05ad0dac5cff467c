import { outermost, topLevel } from "../scope/symbols.js";
import { canonicalNames } from "./names.js";
import { type Outline, outline } from "./outline.js";
import { type RatedLine, rateLines, type SymbolClaim } from "./rights.js";
import { offences, stretches } from "./stretches.js";
import { joinText, splitText, type Text } from "./text.js";
import { trim } from "./trim.js";

export interface SymbolVerdict {
  /** The symbols changed without leave, and "(top level)" for lines in none. Empty when `wholeFile`. */
  undeclared: string[];
  /** The change cannot be judged by symbol, so only a claim on the whole file covers it. */
  wholeFile: boolean;
  /** The new text without its undeclared changes. Undefined when the file should not exist. */
  trimmed: string | undefined;
}

interface Version {
  text: Text;
  outline: Outline;
}

/** A holder may change its symbols and the imports, and add declarations that nobody else has claimed. */
export async function judgeSymbols(
  path: string,
  before: string | undefined,
  after: string | undefined,
  claim: SymbolClaim,
): Promise<SymbolVerdict> {
  if (before === after) return { undeclared: [], wholeFile: false, trimmed: after };
  const [old, changed] = [await read(path, before ?? ""), await read(path, after)];
  if (!old || !changed) return { undeclared: [], wholeFile: true, trimmed: before };
  const { lacks } = compare(old, changed, claim);
  if (lacks.length === 0) return { undeclared: [], wholeFile: false, trimmed: after };

  // A new member may not stand without the undeclared lines around it; the second try gives such additions up.
  const trimmed =
    (await trimClean(path, old, changed, claim, true)) ?? (await trimClean(path, old, changed, claim, false));
  return {
    undeclared: lacks.map((name) => name || topLevel),
    wholeFile: false,
    trimmed: trimmed === undefined || (before === undefined && trimmed.trim() === "") ? before : trimmed,
  };
}

/** Trims until the text is clean, since what is put back can clash with what was kept, such as an import of its name. */
async function trimClean(path: string, old: Version, changed: Version, claim: SymbolClaim, mayAdd: boolean) {
  let text = compare(old, changed, claim, mayAdd).trimmed();
  for (let round = 0; round < 3; round++) {
    const result = await read(path, text);
    if (!result) break;
    const { lacks, trimmed } = compare(old, result, claim);
    if (lacks.length === 0) return text;
    text = trimmed();
  }
  return undefined;
}

/** The narrowest claim under which a change is clean. Undefined when only the whole file will do. */
export async function changedSymbols(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string[] | undefined> {
  if (before === after) return [];
  const [old, changed] = [await read(path, before ?? ""), await read(path, after)];
  if (!old || !changed) return undefined;
  const known = canonicalNames(old.outline);
  const added = changed.outline.parts.filter((part) => part.role === "symbol" && !known.has(part.name));
  let mine = added.map((part) => part.name);
  // Declarations come first, because holding one may excuse the frame, comments and blank lines around it.
  const declarations = compare(old, changed, { mine, others: [] }).offending.filter(
    (line) => line.state === "fixed" && !line.comment && line.parts.every((part) => part.role === "symbol"),
  );
  mine = [...mine, ...declarations.flatMap((line) => line.lacks)];
  for (;;) {
    mine = outermost(mine);
    const { lacks } = compare(old, changed, { mine, others: [] });
    if (lacks.length === 0) return mine;
    if (lacks.includes("")) return undefined;
    mine = [...mine, ...lacks];
  }
}

async function read(path: string, text: string | undefined): Promise<Version | undefined> {
  if (text === undefined) return undefined;
  const parsed = await outline(path, text);
  return parsed && { text: splitText(text), outline: parsed };
}

function compare(old: Version, changed: Version, claim: SymbolClaim, mayAdd = true) {
  const pieces = stretches(rateLines(old.outline, changed.outline, claim, mayAdd));
  const offending = pieces.flatMap(offences);

  // The byte order mark and the last line break are in no line, so they are compared apart.
  const tail = pieces.at(-1);
  const endsFreely = [...(tail?.before ?? []), ...(tail?.after ?? [])].some((line) => line.state === "free");
  const lastLine: RatedLine | undefined = pieces.at(-2)?.anchor;
  const endChanged = old.text.unterminated !== changed.text.unterminated && !endsFreely && old.text.lines.length > 0;
  if (endChanged && lastLine && tail && offences(tail).length === 0) offending.push(lastLine);
  const bomChanged = old.text.bom !== changed.text.bom && old.text.lines.length > 0 && Array.isArray(claim.mine);

  return {
    offending,
    lacks: [...new Set([...(bomChanged ? [""] : []), ...offending.flatMap((line) => line.lacks)])],
    trimmed: () =>
      joinText({
        bom: (bomChanged ? old : changed).text.bom,
        lines: trim(pieces),
        unterminated: (endChanged ? old : changed).text.unterminated,
      }),
  };
}
