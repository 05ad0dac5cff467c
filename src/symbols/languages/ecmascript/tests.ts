import type { Node } from "web-tree-sitter";
import { asName, bodyOf, type Found, field } from "../../reader.js";

// `it.only` and the like are left out: adding one changes what the other tests do.
const SUITES = new Set(["describe", "suite", "context", "test.describe"]);
const TESTS = new Set(["it", "test"]);

/** A test block, named by the words of its title. Hooks and helpers belong to the suite around them. */
export function readTest(statement: Node): Found[] {
  const call = statement.type === "expression_statement" ? statement.firstNamedChild : null;
  if (call?.type !== "call_expression") return [];
  const callee = field(call, "function");
  const word = callee?.text ?? "";
  if (!SUITES.has(word) && !TESTS.has(word)) return [];
  const [title, ...rest] = field(call, "arguments")?.namedChildren ?? [];
  const name = title?.type === "string" ? asName(title.text) : undefined;
  const block = rest.map((argument) => field(argument, "body")).find((body) => body !== undefined);
  if (!name || !block) return [];
  const body = SUITES.has(word) && block.type === "statement_block" ? bodyOf(block, readTest) : undefined;
  return [{ role: "symbol", name, kind: "test", slot: null, body }];
}
