import { coversName, namesOverlap } from "../scope/symbols.js";
import { canonicalNames } from "./names.js";
import type { Outline } from "./outline.js";
import type { Line, Part } from "./parts.js";
import { isBlank } from "./text.js";

export interface SymbolClaim {
  /** The names held, or everything in the file but some names. */
  mine: string[] | { except: string[] };
  /** The names that other live tasks hold in this file. */
  others: string[];
}

/** A line, and what the claim lacks to remove it (from the old file) or to add it (to the new one). */
export interface RatedLine extends Line {
  /** "" stands for the top level. */
  lacks: string[];
  /** `free` lines may change, `fixed` lines may not, and a `gap` is a blank line that may change beside free ones. */
  state: "free" | "fixed" | "gap";
}

export interface Rated {
  before: RatedLine[];
  after: RatedLine[];
}

export function rateLines(before: Outline, after: Outline, claim: SymbolClaim, mayAdd = true): Rated {
  const { mine, others } = claim;
  const [oldNames, newNames] = [canonicalNames(before), canonicalNames(after)];
  const [oldImports, newImports] = [importedNames(before.parts), importedNames(after.parts)];
  const stillExported = importedNames(after.parts.filter((part) => part.exported));
  const oldBindings = new Set(before.parts.flatMap((part) => part.binds.map((name) => `${part.name}\0${name}`)));

  const holds = (name: string) =>
    Array.isArray(mine)
      ? mine.some((held) => coversName(held, name))
      : !mine.except.some((left) => coversName(left, name));
  const lacking = (name: string) => (holds(name) ? [] : [name]);

  /** Whether existing code that uses this name would now reach the new declaration. */
  function shadows(name: string, part: Part): boolean {
    if (part.kind === "test" || part.slot === "export") return false;
    if (oldImports.has(name) && newImports.has(name)) return true;
    if (part.parent?.kind !== "module" || !oldNames.has(part.parent.name)) return false;
    const outer = name.slice(part.parent.name.length + 1);
    return oldNames.has(outer) || oldImports.has(outer);
  }

  function toBind(name: string, part: Part): string[] {
    const owner = oldNames.get(name) ?? (part.slot === "export" ? oldNames.get(`module.exports.${name}`) : undefined);
    if (owner) return lacking(owner);
    const isFree = mayAdd && !part.effectful && !others.some((held) => namesOverlap(held, name));
    return isFree && !shadows(name, part) ? [] : lacking(name);
  }

  /** A frame comes and goes with its members, as `const (` does with its constants. */
  function followsMembers(frame: Part, otherSide: Map<string, string>, rate: (part: Part) => string[]): boolean {
    if (frame.effectful || others.some((held) => coversName(held, frame.name))) return false;
    if (frame.members.length === 0) return false;
    return frame.members.every(
      (member) => (member.role === "import" || !otherSide.has(member.name)) && rate(member).length === 0,
    );
  }

  function toRemove(part: Part): string[] {
    if (part.role === "frame" && followsMembers(part, newNames, toRemove)) return [];
    if (part.role !== "import") return lacking(part.name);
    const leavesWithParent = part.name !== "" && !newNames.has(part.name);
    // Other files depend on a re-export as they do on a declaration.
    const dropsExport = part.exported && part.binds.some((name) => !stillExported.has(name));
    return leavesWithParent || dropsExport ? lacking(part.name) : [];
  }

  function toAdd(part: Part): string[] {
    const { parent } = part;
    const inherited = parent?.role === "symbol" && !oldNames.has(parent.name) ? toAdd(parent) : [];
    if (inherited.length > 0 || part.role === "import") return inherited;
    if (part.role === "symbol") return toBind(part.name, part);
    return part.role === "frame" && followsMembers(part, oldNames, toAdd) ? [] : lacking(part.name);
  }

  /** Further names that a part has begun to bind count against the lines that spell them. */
  function toRebind(part: Part, line: Line): string[] {
    return part.binds.flatMap((name) => {
      if (name === part.name || oldBindings.has(`${part.name}\0${name}`)) return [];
      if (!line.text.includes(name.slice(name.lastIndexOf(".") + 1))) return [];
      if (part.role === "symbol") return coversName(part.name, name) && !oldNames.has(name) ? [] : toBind(name, part);
      const redefines = !part.exported && after.parts.some((other) => isRedefinedByImport(other, name));
      return redefines ? toBind(name, part) : [];
    });
  }

  const isRedefinedByImport = (part: Part, name: string) =>
    part.role === "symbol" && part.name === name && part.kind !== "test" && oldNames.has(name);

  // A new file cannot hold a declaration without its package clause, and often not without a licence.
  const opensNewFile = (line: Line) =>
    before.lines.length === 0 && (line.comment || after.syntax.packageClause?.test(line.text));

  const [removal, addition] = [remembered(toRemove), remembered(toAdd)];
  return {
    before: before.lines.map((line) => rated(line, line.parts.flatMap(removal))),
    after: after.lines.map((line) => {
      const lacks = line.parts.flatMap((part) => [...addition(part), ...toRebind(part, line)]);
      return rated(line, opensNewFile(line) ? lacks.filter((name) => name !== "") : lacks);
    }),
  };
}

function rated(line: Line, lacks: string[]): RatedLine {
  return { ...line, lacks, state: lacks.length === 0 ? "free" : isBlank(line.text) ? "gap" : "fixed" };
}

function importedNames(parts: Part[]): Set<string> {
  return new Set(parts.flatMap((part) => (part.role === "import" ? part.binds : [])));
}

function remembered(rate: (part: Part) => string[]): (part: Part) => string[] {
  const known = new Map<Part, string[]>();
  return (part) => {
    const lacks = known.get(part) ?? rate(part);
    known.set(part, lacks);
    return lacks;
  };
}
