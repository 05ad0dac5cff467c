import { clike } from "@codemirror/legacy-modes/mode/clike";

// CodeMirror's line-based modes have none for PHP, so this one is made from its mode for languages like C.

const words = (list: string) => Object.fromEntries(list.split(/\s+/).map((word) => [word, true]));

interface Stream {
  eat(text: string): unknown;
  eatWhile(pattern: RegExp): unknown;
  skipToEnd(): void;
}

export const php = clike({
  name: "php",
  keywords: words(`abstract and as break case catch class clone const continue declare default do echo else elseif
    empty endfor endforeach endif endswitch endwhile enum extends final finally fn for foreach function global if
    implements include include_once instanceof interface isset match namespace new or parent print private protected
    public readonly require require_once return self static switch throw trait try unset use while xor yield`),
  types: words("array bool callable float int iterable mixed never object string void"),
  atoms: words("true false null TRUE FALSE NULL"),
  hooks: {
    $(stream: Stream) {
      stream.eatWhile(/\w/);
      return "variableName";
    },
    "#"(stream: Stream) {
      if (stream.eat("[")) return "meta";
      stream.skipToEnd();
      return "comment";
    },
  },
});
