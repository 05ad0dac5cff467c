import type { Node } from "web-tree-sitter";
import type { Syntax } from "../../language.js";
import { asName, type Body, binding, compact, type Declaration, type Found, field, literal } from "../../reader.js";

const VISIBILITY = /^(public|protected|private|module_function)$/;
const MODIFIERS = /^((public|private)(_class_method|_constant)?|protected|module_function|ruby2_keywords|memoize)$/;
const SUITES = /^(describe|context|feature)$/;
const TESTS = /^(it|specify|scenario|test)$/;

export const syntax: Syntax = {
  read: readRuby,
  plainName: (typed) => typed.replace(/(^|\.)self\./, "$1"),
  // Sorbet's signatures, and Thor's descriptions of a command.
  isPrefix: (node) => node.type === "call" && /^(sig|desc|long_desc|method_options?)$/.test(calleeOf(node)),
  suffixNodes: ["heredoc_body"],
  visibilityFrom: (node) => (node.type === "identifier" ? VISIBILITY.exec(node.text)?.[0] : undefined),
  importsRunInOrder: true,
  // These prepare the process for what is required after them.
  orderedImport: /["'/](bundler\/setup|simplecov|coveralls|dotenv\/load|boot|environment|(\w+_)?helper)(\.rb)?["']/,
};

/** `include`, callbacks, routes and other calls are plain code: their order has a meaning. */
function readRuby(node: Node): Found[] {
  switch (node.type) {
    case "class":
    case "module": {
      const name = compact(field(node, "name")).replace(/^::/, "").replaceAll("::", ".");
      // A class may be opened any number of times.
      return /^[\p{L}\p{N}_.]+$/u.test(name) ? binding([name], node.type, { slot: null, body: bodyOf(node) }) : [];
    }
    case "singleton_class":
      return field(node, "value")?.type === "self"
        ? [{ role: "frame", kind: "singleton", slot: "self", body: bodyOf(node) }]
        : [];
    case "method":
    case "alias":
      return [method(compact(field(node, "name")))];
    case "singleton_method": {
      const owner = field(node, "object");
      const { name, slot, ...rest } = method(compact(field(node, "name")));
      if (owner?.type === "self") return [{ ...rest, name, slot: `self${slot}` }];
      return owner?.type === "constant" ? [{ ...rest, name: `${owner.text}.${name}`, slot: `self${slot}` }] : [];
    }
    case "assignment": {
      const left = field(node, "left");
      const constant = literal(field(node, "right"));
      return left?.type === "constant" ? binding([left.text], "constant", { constant }) : [];
    }
    case "call":
      return readCall(node);
    default:
      return [];
  }
}

/** `valid?`, `valid!` and `valid=` are all the symbol `valid`, and every operator is the symbol `operator`. */
function method(written: string): Declaration {
  const [, name = "operator", slot = written] = /^:?([\p{L}\p{N}_]+)([?!=]?)$/u.exec(written) ?? [];
  return { role: "symbol", name, kind: "method", slot };
}

function readCall(call: Node): Found[] {
  const word = calleeOf(call);
  const values = field(call, "arguments")?.namedChildren.filter((child) => !child.isExtra) ?? [];
  const [first] = values;
  if (!first) return [];
  if (SUITES.test(word) || TESTS.test(word)) return readTest(call, word, values);
  if (/^require(_relative)?$/.test(word)) {
    const isPlain = first.type === "string" && first.namedChildCount === 1 && !first.text.includes("#{");
    // To require a file twice does no harm.
    return isPlain ? [{ role: "import", binds: [`${word} ${first.text.slice(1, -1)}`], slot: null }] : [];
  }
  if (MODIFIERS.test(word) && values.length === 1) {
    // `private :total` counts as part of the symbol `total`. A longer list does not belong to any one symbol.
    if (first.type === "simple_symbol") return [{ ...method(first.text), slot: null }];
    return /method$|^call$/.test(first.type) ? readRuby(first) : [];
  }
  if (first.type !== "simple_symbol") return [];
  if (word === "alias_method") return [method(first.text)];
  if (word === "autoload") return binding([first.text.slice(1)], "constant", { slot: "autoload" });
  if (!/^attr_(reader|writer|accessor)$/.test(word) || values.some(({ type }) => type !== "simple_symbol")) return [];
  const names = values.map(({ text }) => method(text).name);
  return binding(names, "field", { slot: word === "attr_writer" ? "=" : "" });
}

/** A test block, named by the words of its title. Hooks and `let` belong to the suite around them. */
function readTest(call: Node, word: string, [title, ...options]: Node[]): Found[] {
  const block = field(call, "block");
  const name = title && /^(string|constant|scope_resolution|simple_symbol)$/.test(title.type) && asName(title.text);
  // A focused test changes what the other tests do.
  if (!block || !name || options.some(({ text }) => /\bfocus\b/.test(text))) return [];
  return [{ role: "symbol", name, kind: "test", slot: null, body: SUITES.test(word) ? bodyOf(block) : undefined }];
}

/** The name of a method that is called on nothing, or on RSpec. */
function calleeOf(call: Node): string {
  const receiver = field(call, "receiver");
  return !receiver || (receiver.type === "constant" && receiver.text === "RSpec") ? compact(field(call, "method")) : "";
}

/** The keywords, comments and statements of a class or a block. Its first comments are outside the node of its body. */
function bodyOf(node: Node): Body {
  const body = field(node, "body");
  const nodes = node.children.flatMap((child) => {
    if (child.id === body?.id) return child.children;
    return child.isNamed && !child.isExtra ? [] : [child];
  });
  return { nodes, read: readRuby };
}
