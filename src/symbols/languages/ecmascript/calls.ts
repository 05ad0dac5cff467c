import type { Node } from "web-tree-sitter";
import { asName, bodyOf, compact, type Found, field, type Reader } from "../../reader.js";

export const FUNCTIONS = new Set(["arrow_function", "function_expression", "generator_function"]);
export const DOTTED = /^[\p{L}\p{N}_$]+(\.[\p{L}\p{N}_$]+)*$/u;

function unwrapped(node: Node | undefined): Node | undefined {
  const isWrapper = node?.type === "parenthesized_expression" || node?.type === "unary_expression";
  return isWrapper ? unwrapped(node.lastNamedChild ?? undefined) : node;
}

/** A function that is called at once to keep a module's names private, as in UMD, or that is given to AMD's `define`. */
export function readModuleWrapper(expression: Node | undefined, read: Reader): Found[] | undefined {
  const call = unwrapped(expression);
  if (call?.type !== "call_expression") return undefined;
  const callee = field(call, "function");
  const called = unwrapped(field(callee, "property")?.text === "call" ? field(callee, "object") : callee);
  if (!called || !(FUNCTIONS.has(called.type) || (called.type === "identifier" && called.text === "define")))
    return undefined;
  const size = (node: Node) => node.endIndex - node.startIndex;
  const [largest] = [called, ...(field(call, "arguments")?.namedChildren ?? [])]
    .filter(({ type }) => FUNCTIONS.has(type))
    .sort((a, b) => size(b) - size(a));
  const block = field(largest, "body");
  const body = block?.type === "statement_block" && bodyOf(block, read);
  return body ? [{ role: "frame", kind: "wrapper", effectful: true, slot: null, body }] : undefined;
}

/** A call that registers a function under a name, such as a route or a build task: `app.get("/users", …)`. */
export function readRegistration(call: Node | undefined): Found[] {
  if (call?.type !== "call_expression") return [];
  const values = field(call, "arguments")?.namedChildren ?? [];
  const title = values.find(({ type }) => type === "string");
  if (!title || !values.some(({ type }) => FUNCTIONS.has(type))) return [];
  const callee = compact(field(call, "function"));
  const name = DOTTED.test(callee) && asName(`${callee} ${title.text}`);
  return name ? [{ role: "symbol", name, kind: "handler", effectful: true, slot: null }] : [];
}
