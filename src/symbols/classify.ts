import { coversName, namesOverlap } from "../scope/symbols.js";
import { holdsLinesOf, type SymbolClaim } from "./claim.js";
import { canonicalNames } from "./names.js";
import type { Outline } from "./outline.js";
import { type Line, localTo, type Part } from "./parts.js";
import { isBlank } from "./text.js";

/** A line of the old or the new file, and whether the claim allows removing or adding it. */
export interface ClassifiedLine extends Line {
  /** The symbols that the task would also have to claim to change this line. "" means the top level. */
  missingClaims: string[];
  /**
   * A `free` line may change, and a `fixed` line may not. A `gap` is a blank line that may change next to free lines.
   */
  state: "free" | "fixed" | "gap";
}

export interface ClassifiedLines {
  before: ClassifiedLine[];
  after: ClassifiedLine[];
}

export function classifyLines(before: Outline, after: Outline, claim: SymbolClaim, mayAdd = true): ClassifiedLines {
  const { others } = claim;
  const [oldNames, newNames] = [canonicalNames(before), canonicalNames(after)];
  const [oldImports, newImports] = [importedNames(before.parts), importedNames(after.parts)];
  const stillExported = importedNames(after.parts.filter((part) => part.exported));
  const oldBindings = new Set(before.parts.flatMap((part) => part.binds.map((name) => `${part.name}\0${name}`)));

  const unlessHeld = (name: string) => (holdsLinesOf(claim, name) ? [] : [name]);

  let words: Set<string> | undefined;
  const oldWords = () =>
    (words ??= new Set(before.lines.flatMap(({ text, comment }) => (comment ? [] : (text.match(/\w+/g) ?? [])))));

  /** Whether existing uses of this name would now refer to the new declaration. */
  function shadows(name: string, part: Part): boolean {
    if (part.kind === "test" || part.slot === "export") return false;
    if (oldImports.has(name) && newImports.has(name)) return true;
    // The preprocessor replaces a macro's name in all the code after it.
    if (part.kind === "macro" && after.syntax.conditionsOf) return oldWords().has(name.replace(/.*\./, ""));
    if (part.parent?.kind !== "module" || !oldNames.has(part.parent.name)) return false;
    const outer = name.slice(part.parent.name.length + 1);
    return oldNames.has(outer) || oldImports.has(outer);
  }

  function neededToBind(name: string, part: Part): string[] {
    const owner = oldNames.get(name) ?? (part.slot === "export" ? oldNames.get(`module.exports.${name}`) : undefined);
    if (owner) return unlessHeld(owner);
    const isFree = mayAdd && !part.effectful && !others.some((held) => namesOverlap(held, name));
    return isFree && !shadows(name, part) ? [] : unlessHeld(name);
  }

  /** Whether a frame may be added or removed because all its members are, like `const (` with its constants. */
  function followsMembers(frame: Part, otherSide: Map<string, string>, needed: (part: Part) => string[]): boolean {
    if (frame.effectful || others.some((held) => coversName(held, frame.name))) return false;
    if (frame.members.length === 0) return false;
    return frame.members.every(
      (member) => (member.role === "import" || !otherSide.has(member.name)) && needed(member).length === 0,
    );
  }

  function neededToRemove(part: Part): string[] {
    if (part.role === "frame" && followsMembers(part, newNames, neededToRemove)) return [];
    if (part.role !== "import") return unlessHeld(part.name);
    const leavesWithParent = part.name !== "" && !newNames.has(part.name);
    // Other files depend on a re-export as they do on a declaration.
    const dropsExport = part.exported && part.binds.some((name) => !stillExported.has(name));
    return leavesWithParent || dropsExport ? unlessHeld(part.name) : [];
  }

  function neededToAdd(part: Part): string[] {
    const { parent } = part;
    const around = localTo(part);
    if (around && !oldNames.has(around.name)) return neededToAdd(around);
    const inherited = parent?.role === "symbol" && !oldNames.has(parent.name) ? neededToAdd(parent) : [];
    if (inherited.length > 0 || part.role === "import") return inherited;
    if (part.role === "symbol") return neededToBind(part.name, part);
    return part.role === "frame" && followsMembers(part, oldNames, neededToAdd) ? [] : unlessHeld(part.name);
  }

  /** If a part binds additional names now, the lines that contain those names need a claim on them. */
  function neededForNewNames(part: Part, line: Line): string[] {
    return part.binds.flatMap((name) => {
      if (name === part.name || oldBindings.has(`${part.name}\0${name}`)) return [];
      if (!line.text.includes(name.slice(name.lastIndexOf(".") + 1))) return [];
      if (part.role === "symbol")
        return coversName(part.name, name) && !oldNames.has(name) ? [] : neededToBind(name, part);
      const redefines = !part.exported && after.parts.some((other) => isRedefinedByImport(other, name));
      return redefines ? neededToBind(name, part) : [];
    });
  }

  const isRedefinedByImport = (part: Part, name: string) =>
    part.role === "symbol" && part.name === name && part.kind !== "test" && oldNames.has(name);

  // A new file needs its package clause, and often a licence comment, before it can have any declaration.
  const isNewFileHeader = (line: Line) =>
    before.lines.length === 0 && (line.comment || after.syntax.packageClause?.test(line.text));

  const [removal, addition] = [memoize(neededToRemove), memoize(neededToAdd)];
  return {
    before: before.lines.map((line) => classify(line, line.parts.flatMap(removal))),
    after: after.lines.map((line) => {
      const missingClaims = line.parts.flatMap((part) => [...addition(part), ...neededForNewNames(part, line)]);
      return classify(line, isNewFileHeader(line) ? missingClaims.filter((name) => name !== "") : missingClaims);
    }),
  };
}

function classify(line: Line, missingClaims: string[]): ClassifiedLine {
  return { ...line, missingClaims, state: missingClaims.length === 0 ? "free" : isBlank(line.text) ? "gap" : "fixed" };
}

function importedNames(parts: Part[]): Set<string> {
  return new Set(parts.flatMap((part) => (part.role === "import" ? part.binds : [])));
}

function memoize(needed: (part: Part) => string[]): (part: Part) => string[] {
  const known = new Map<Part, string[]>();
  return (part) => {
    const missingClaims = known.get(part) ?? needed(part);
    known.set(part, missingClaims);
    return missingClaims;
  };
}
