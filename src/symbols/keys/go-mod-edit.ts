import { type Directive, type GoMod, isIndirect, SINGLE_VERB, type Statement } from "./go-mod-lines.js";

export interface Wanted {
  directive: Directive;
  /** Whether it stood in a block in the version that it comes from. */
  wasInBlock: boolean;
  /** Whether that block had both direct and indirect modules. */
  wasMixed: boolean;
}

export function identityOf({ verb, subject }: Directive): string {
  return subject ? `${verb}.${subject}` : verb;
}

export function linesOf({ comments, text }: Directive): string {
  return [...comments, text].join("\n");
}

/** The file with exactly the wanted directives. Those that it has already keep their lines. */
export function withDirectives(file: GoMod, wanted: Wanted[]): GoMod {
  const missing = new Map(wanted.map((it) => [identityOf(it.directive), it]));
  const keep = (old: Directive): Directive[] => {
    const now = missing.get(identityOf(old))?.directive;
    if (!now || isIndirect(now) !== isIndirect(old)) return [];
    missing.delete(identityOf(old));
    if (linesOf(now) === linesOf(old)) return [old];
    const at = old.source?.lastIndexOf(old.text) ?? -1;
    const isSameComment = now.comments.join() === old.comments.join();
    const source = old.source && old.source.slice(0, at) + now.text + old.source.slice(at + old.text.length);
    return [{ ...now, source: isSameComment ? source : undefined }];
  };
  const statements = file.statements.map((it) => ({ ...it, directives: it.directives.flatMap(keep) }));
  const emptied = new Set(
    statements.filter((it, index) => it.directives.length === 0 && file.statements[index]?.directives.length),
  );
  for (const it of missing.values()) add(statements, it, file.lineBreak);
  const remains = (it: Statement): Statement[] => {
    if (!emptied.has(it) || it.directives.length > 0 || (it.block?.open + (it.block?.close ?? "")).includes("//"))
      return [it];
    return it.gap.trim() === "" ? [] : [{ ...it, block: undefined, gap: it.gap.trimEnd() + file.lineBreak }];
  };
  return { ...file, statements: statements.flatMap(remains) };
}

/** Puts a directive where Go would: direct and indirect modules apart, unless the file mixes them, and each sorted. */
function add(statements: Statement[], { directive, wasInBlock, wasMixed }: Wanted, lineBreak: string): void {
  const { verb } = directive;
  const related = statements.filter((it) => it.verb === verb);
  const isAlike = (other: Directive) => isIndirect(other) === isIndirect(directive);
  const host =
    (wasMixed ? related.find(({ directives }) => directives.some((other) => !isIndirect(other))) : undefined) ??
    related.findLast(({ directives }) => directives.length > 0 && directives.every(isAlike)) ??
    related.findLast(({ directives, block }) => directives.some(isAlike) || (directives.length === 0 && block?.close));
  if (host && !host.block && (wasInBlock || verb === "require")) {
    host.block = { open: `${verb} (${lineBreak}`, close: `)${lineBreak}` };
    host.directives = host.directives.map((it) => ({ ...it, source: undefined }));
  }
  if (host?.block) {
    const next = host.directives.findIndex(({ subject }) => subject > directive.subject);
    host.directives.splice(next < 0 ? host.directives.length : next, 0, directive);
    return;
  }
  const isEarly = SINGLE_VERB.test(verb) || (verb === "require" && !isIndirect(directive));
  const after =
    host ??
    (isEarly ? statements.findLast((it) => SINGLE_VERB.test(it.verb)) : related.at(-1)) ??
    statements.findLast((it) => verb !== "require" || SINGLE_VERB.test(it.verb));
  const block = wasInBlock ? { open: `${verb} (${lineBreak}`, close: `)${lineBreak}` } : undefined;
  const statement = { verb, gap: after ? lineBreak : "", block, directives: [directive] };
  statements.splice(after ? statements.indexOf(after) + 1 : 0, 0, statement);
}
