import type { Node } from "web-tree-sitter";
import { field, type Import } from "../../reader.js";

export function readImport(node: Node): Import {
  const binds = node
    .descendantsOfType(["import_clause", "namespace_import", "import_specifier", "import_require_clause"])
    .flatMap((part) =>
      part.type === "import_specifier"
        ? (field(part, "alias") ?? field(part, "name") ?? [])
        : part.namedChildren.filter((child) => child.type === "identifier"),
    )
    .map((name) => name.text);
  return { role: "import", binds: binds.length > 0 ? binds : [sourceOf(node)] };
}

export function readReexport(node: Node): Import {
  const binds = node
    .descendantsOfType(["export_specifier", "namespace_export"])
    .map((part) => (field(part, "alias") ?? part.lastNamedChild ?? part).text);
  return { role: "import", binds: binds.length > 0 ? binds : [sourceOf(node)], exported: true, slot: "export" };
}

/** Matches `require("a")`, `require("a").b` and `require("debug")("name")`. Other calls may have side effects. */
export function isRequire(node: Node | undefined): boolean {
  if (node?.type === "member_expression") return isRequire(field(node, "object"));
  if (node?.type !== "call_expression") return false;
  const callee = field(node, "function");
  const isLoader =
    callee?.type === "identifier" ? callee.text === "require" : callee?.type === "call_expression" && isRequire(callee);
  if (!isLoader) return false;
  const args = field(node, "arguments")?.namedChildren ?? [];
  return args.length === 1 && args[0]?.type === "string";
}

function sourceOf(node: Node): string {
  return `"${field(node, "source")?.text.slice(1, -1)}"`;
}
