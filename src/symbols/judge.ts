import { hasKeys } from "../scope/keys.js";
import { outermost, REST, topLevelOf } from "../scope/symbols.js";
import { holdsLinesOf, type SymbolClaim, type SymbolVerdict } from "./claim.js";
import { type ClassifiedLine, classifyLines } from "./classify.js";
import { changedKeys, judgeKeys } from "./keys/judge.js";
import { canonicalNames } from "./names.js";
import { type Outline, outline } from "./outline.js";
import { splitIntoSegments, violations } from "./segments.js";
import { joinText, splitText, type Text } from "./text.js";
import { trim } from "./trim.js";

interface Version {
  text: Text;
  outline: Outline;
}

/**
 * Compares a file's change with a claim. A task may change its symbols and the imports, and add unclaimed declarations.
 */
export async function judgeSymbols(
  path: string,
  before: string | undefined,
  after: string | undefined,
  claim: SymbolClaim,
): Promise<SymbolVerdict> {
  if (before === after) return { undeclared: [], wholeFile: false, trimmed: after };
  if (hasKeys(path)) return judgeKeys(path, before, after, claim);
  const [old, changed] = [await read(path, before ?? ""), await read(path, after)];
  if (!old || !changed) return { undeclared: [], wholeFile: true, trimmed: before };
  const { missingClaims } = compare(old, changed, claim);
  if (missingClaims.length === 0) return { undeclared: [], wholeFile: false, trimmed: after };

  // A new member may be invalid without the undeclared lines around it, so the second try also drops additions.
  const trimmed =
    (await trimUntilAllowed(path, old, changed, claim, true)) ??
    (await trimUntilAllowed(path, old, changed, claim, false));
  // Where another task holds a member, the name must be one that can still be claimed.
  const narrowest = narrowestName(old.outline, changed.outline);
  const isDivided = (name: string) => name === REST || claim.others.some((held) => held.startsWith(`${name}.`));
  return {
    undeclared: missingClaims.map((name) => (isDivided(name) ? narrowest(name) : name)),
    wholeFile: false,
    trimmed: trimmed === undefined || (before === undefined && trimmed.trim() === "") ? before : trimmed,
  };
}

/** Trims repeatedly, because a restored line can conflict with a kept one, such as a new import of the same name. */
async function trimUntilAllowed(path: string, old: Version, changed: Version, claim: SymbolClaim, mayAdd: boolean) {
  let text = compare(old, changed, claim, mayAdd).trimmed();
  for (let round = 0; round < 3; round++) {
    const result = await read(path, text);
    if (!result) break;
    const { missingClaims, trimmed } = compare(old, result, claim);
    if (missingClaims.length === 0) return text;
    text = trimmed();
  }
  return undefined;
}

/** The smallest set of symbols whose claim covers a change. Undefined if the whole file must be claimed. */
export async function changedSymbols(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string[] | undefined> {
  if (before === after) return [];
  if (hasKeys(path)) return changedKeys(path, before, after);
  const [old, changed] = [await read(path, before ?? ""), await read(path, after)];
  if (!old || !changed) return undefined;
  const known = canonicalNames(old.outline);
  const added = changed.outline.parts.filter((part) => part.role === "symbol" && !known.has(part.name));
  let mine = added.map((part) => part.name);
  const narrowest = narrowestName(old.outline, changed.outline);
  // Add declarations first, because claiming one may also cover the frame, comments and blank lines around it.
  const declarations = compare(old, changed, { mine, others: [] }).violatingLines.filter(
    (line) => line.state === "fixed" && !line.comment && line.parts.every((part) => part.role === "symbol"),
  );
  mine = [...mine, ...declarations.flatMap((line) => line.missingClaims.map(narrowest))];
  for (;;) {
    mine = outermost(mine);
    const { missingClaims } = compare(old, changed, { mine, others: [] });
    if (missingClaims.length === 0) return mine;
    mine = [...mine, ...missingClaims.map(narrowest)];
  }
}

/** A symbol that has members, and stays, is claimed without them. */
function narrowestName(old: Outline, changed: Outline): (name: string) => string {
  const hasMembers = (name: string) => old.symbols.some((symbol) => symbol.name.startsWith(`${name}.`));
  const stays = (name: string) => changed.parts.some((part) => part.name === name);
  return (name) => (name === REST || (hasMembers(name) && stays(name)) ? topLevelOf(name) : name);
}

async function read(path: string, text: string | undefined): Promise<Version | undefined> {
  if (text === undefined) return undefined;
  const parsed = await outline(path, text);
  return parsed && { text: splitText(text), outline: parsed };
}

function compare(old: Version, changed: Version, claim: SymbolClaim, mayAdd = true) {
  const segments = splitIntoSegments(classifyLines(old.outline, changed.outline, claim, mayAdd));
  const violatingLines = segments.flatMap(violations);

  // The byte order mark and the final line break are not part of any line, so they are compared separately.
  const tail = segments.at(-1);
  const mayChangeEnd = [...(tail?.before ?? []), ...(tail?.after ?? [])].some((line) => line.state === "free");
  const lastLine: ClassifiedLine | undefined = segments.at(-2)?.anchor;
  const endChanged = old.text.unterminated !== changed.text.unterminated && !mayChangeEnd && old.text.lines.length > 0;
  if (endChanged && lastLine && tail && violations(tail).length === 0) violatingLines.push(lastLine);
  const bomChanged = old.text.bom !== changed.text.bom && old.text.lines.length > 0 && !holdsLinesOf(claim, REST);

  return {
    violatingLines,
    missingClaims: [...new Set([...(bomChanged ? [""] : []), ...violatingLines.flatMap((line) => line.missingClaims)])],
    trimmed: () =>
      joinText({
        bom: (bomChanged ? old : changed).text.bom,
        lines: trim(segments),
        unterminated: (endChanged ? old : changed).text.unterminated,
      }),
  };
}
