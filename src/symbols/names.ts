import { distance } from "fastest-levenshtein";
import type { Outline } from "./outline.js";
import { localTo } from "./parts.js";

/**
 * Resolves a name that a user typed to the symbol to claim. A name that is not in the file is kept, as a new symbol.
 */
export function resolveName(outline: Outline, typed: string): { name: string; exists: boolean; near?: string } {
  const known = canonicalNames(outline);
  const dotted = typed
    .replace(/\(\)$/, "")
    .replace(/^\(\*?(\w+)\)\./, "$1.")
    .replaceAll("::", ".")
    .replace(/^(module\.)?exports\./, "")
    .replace(/\.prototype(?=\.|$)/, "");
  const plain = withoutNamespace(outline, known, outline.syntax.plainName?.(dotted) ?? dotted);
  const exact = known.get(typed) ?? known.get(plain);
  if (exact) return { name: exact, exists: true };
  // Go methods and `a.b = …` can be in a file that does not declare their owner.
  if (outline.symbols.some(({ name }) => name.startsWith(`${plain}.`))) return { name: plain, exists: true };

  const ownEnum = enumOf(outline, plain);
  if (ownEnum) return { name: ownEnum, exists: true };

  const locals = new Set(outline.parts.filter(localTo).map(({ name }) => name));
  const isLocal = (name: string, owner: string) => name.startsWith(`${owner}.`) || locals.has(name);
  const endings = [...known].filter(([name, owner]) => name.endsWith(`.${plain}`) && !isLocal(name, owner));
  const [first, ...others] = new Set(endings.map(([, owner]) => owner));
  if (first && others.length === 0) return { name: first, exists: true };
  const near = first ?? nearest(plain, known);
  const name = withFullOwner(outline, known, plain);
  const ofEnum = enumOf(outline, name);
  if (ofEnum) return { name: ofEnum, exists: true };
  return near ? { name, exists: false, near } : { name, exists: false };
}

/** `Cart.total` for `Shop.Cart.total`, if `Shop` is a namespace of the file. */
function withoutNamespace({ parts }: Outline, known: Map<string, string>, name: string): string {
  const words = new Set(parts.flatMap(({ kind, slot }) => (kind === "namespace" && slot?.split(/[\s.:\\]+/)) || []));
  const path = name.split(".");
  // A class may have the name of its namespace.
  const startsName = (at: number) => known.has(path[at] ?? "") && !known.has(path[at + 1] ?? "");
  let start = 0;
  while (start < path.length - 1 && words.has(path[start] ?? "") && !startsName(start)) {
    if (known.has(path.slice(start).join("."))) break;
    start++;
  }
  return path.slice(start).join(".");
}

/** `Shop.Cart.refund` for the new name `Cart.refund`, if the file's only `Cart` is in the module `Shop`. */
function withFullOwner({ parts }: Outline, known: Map<string, string>, name: string): string {
  const owner = name.slice(0, Math.max(0, name.lastIndexOf(".")));
  if (!owner || known.has(owner)) return name;
  const types = parts.filter(({ kind }) => /^(class|module|struct|enum|interface|record|trait)$/.test(kind));
  const [only, ...others] = new Set(types.flatMap((type) => (type.name.endsWith(`.${owner}`) ? type.name : [])));
  return only && others.length === 0 ? only + name.slice(owner.length) : name;
}

/** The enum of which `name` would be a member. The members of an enum depend on each other, so it is one symbol. */
function enumOf({ parts }: Outline, name: string): string | undefined {
  const owner = parts.find((part) => part.kind === "enum" && name.startsWith(`${part.name}.`))?.name;
  if (owner === undefined) return undefined;
  // In Java, PHP and Rust, an enum's methods are symbols of their own.
  const hasMethods = parts.some((part) => part.name.startsWith(`${owner}.`));
  return !hasMethods || /^\p{Lu}/u.test(name.slice(owner.length + 1)) ? owner : undefined;
}

/** Maps every name that a file declares, including aliases, to the symbol that declares it. */
export function canonicalNames({ parts, symbols }: Outline): Map<string, string> {
  const names = new Map(symbols.map(({ name }) => [name, name]));
  for (const part of parts) {
    if (part.role !== "symbol") continue;
    for (const alias of part.binds) if (!names.has(alias)) names.set(alias, part.name);
  }
  return names;
}

/** The few names of a file that are most like `typed`, however unlike that is. One that contains it comes first. */
export function nearestNames(outline: { symbols: { name: string }[] }, typed: string): string[] {
  const wanted = typed.toLowerCase();
  const score = (name: string) => {
    const last = name.toLowerCase().split(".").at(-1) ?? "";
    const isPart = last.length > 2 && (last.includes(wanted) || wanted.includes(last));
    return distance(wanted, last) / Math.max(wanted.length, last.length) - Number(isPart);
  };
  const scored = [...new Set(outline.symbols.map(({ name }) => name))].map((name) => ({ name, score: score(name) }));
  return scored
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ name }) => name);
}

function nearest(typed: string, known: Map<string, string>): string | undefined {
  const depth = typed.split(".").length;
  let best: string | undefined;
  let limit = Math.min(3, Math.max(1, Math.floor((typed.length - typed.lastIndexOf(".")) / 2.5)));
  for (const [name, owner] of known) {
    const edits = distance(typed.toLowerCase(), name.split(".").slice(-depth).join(".").toLowerCase());
    if (edits <= limit) [best, limit] = [owner, edits - 1];
  }
  return best;
}
