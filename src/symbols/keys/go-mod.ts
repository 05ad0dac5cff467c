// The keys of go.mod are its verbs, and below them its modules: `require.PATH`. Their order and blocks mean nothing.

import { keyName } from "../../scope/keys.js";
import { identityOf, linesOf, type Wanted, withDirectives } from "./go-mod-edit.js";
import {
  type Directive,
  directiveOf,
  type GoMod,
  isIndirect,
  parseGoMod,
  printGoMod,
  SINGLE_VERB,
  type Statement,
} from "./go-mod-lines.js";
import { type Format, type Key, repeats } from "./tree.js";

const LIST_VERB = /^(require|replace|exclude|retract|tool|godebug|ignore)(\.|$)/;

function directivesOf(file: GoMod | undefined): Directive[] {
  return file?.statements.flatMap(({ directives }) => directives) ?? [];
}

function commentsIn(texts: (string | undefined)[]): string {
  return (texts.join("").match(/\/\/.*/g) ?? []).join("\n");
}

function keysOf({ block, directives }: Statement): Key[] {
  const isMixed = new Set(directives.map(isIndirect)).size > 1;
  return directives.map((directive) => ({
    key: directive.subject || directive.verb,
    name: keyName(identityOf(directive)),
    line: directive.line,
    head: linesOf(directive),
    tail: "",
    written: block && (isMixed ? "mixed" : "block"),
    isIndirect: isIndirect(directive),
  }));
}

function verbKey(verb: string, file: GoMod): Key {
  const statements = file.statements.filter((it) => it.verb === verb);
  const keys = statements.flatMap(keysOf);
  const head = commentsIn(statements.flatMap(({ block }) => [block?.open, block?.close]));
  if (keys[0] && SINGLE_VERB.test(verb)) return { ...keys[0], tail: head };
  const line = keys[0]?.line ?? 1;
  return { key: verb, name: verb, line, head, keys: keys.sort((a, b) => (a.key < b.key ? -1 : 1)), tail: "" };
}

function wantedOf(verb: Key): Wanted[] {
  return (verb.keys ?? [verb]).map(({ head, written }) => ({
    directive: directiveOf(verb.key, head.split("\n")),
    wasInBlock: written !== undefined,
    wasMixed: written === "mixed",
  }));
}

export const format: Format = {
  read(text) {
    const file = parseGoMod(text);
    if (!file || repeats(directivesOf(file).map(identityOf)).length > 0) return undefined;
    const verbs = [...new Set(file.statements.map(({ verb }) => verb))].sort();
    return {
      key: "",
      name: "",
      line: 1,
      head: commentsIn([...file.statements.map(({ gap }) => gap), file.end]),
      keys: verbs.map((verb) => verbKey(verb, file)),
      tail: "",
      write: (keys) => printGoMod(withDirectives(file, keys.flatMap(wantedOf))),
    };
  },
  value(text) {
    const file = parseGoMod(text);
    const meanings = file?.statements.flatMap(({ verb, block, directives }) => {
      // Go shows the comment of a block as the reason for each version that the block retracts.
      const reason = verb === "retract" ? commentsIn([block?.open]) : "";
      const meaning = (it: Directive) => [it.text.split("//")[0]?.match(/\S+/g), isIndirect(it), reason];
      return directives.map((it) => [identityOf(it), meaning(it)] as const);
    });
    return meanings && new Map(meanings);
  },
  repeated: (text) => repeats(directivesOf(parseGoMod(text)).map(identityOf)),
  // A module may be typed as for `go get`: by its path alone, and with a version.
  canonical: (typed) =>
    (SINGLE_VERB.test(typed) || LIST_VERB.test(typed) ? typed : `require.${typed}`).split("@")[0] ?? typed,
};
