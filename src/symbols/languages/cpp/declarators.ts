import type { Node } from "web-tree-sitter";
import { compact, field } from "../../reader.js";

export interface Declared {
  /** The dotted name. A destructor has the name of its class, and every operator is named `operator`. */
  name: string;
  /** For a function, what tells it from its overloads. */
  signature?: string;
}

/** Finds the name inside a declarator such as `*(*handlers[3])(int)` or `Cart<T>::total() const`. */
export function declaredBy(declarator: Node): Declared | undefined {
  const names: string[] = [];
  let written = "";
  let call: Node | undefined;
  for (let node: Node | undefined = declarator; node; ) {
    const type: string = node.type;
    if (type === "qualified_identifier") {
      const scope = field(node, "scope");
      if (scope) names.push(compact(field(scope, "name") ?? scope));
      written += compact(scope);
      node = field(node, "name");
    } else if (type.endsWith("_declarator")) {
      // A pointer to a function is a variable.
      if (type === "function_declarator") call = node;
      else if (!/^(parenthesized|attributed)/.test(type)) call = undefined;
      node =
        field(node, "declarator") ?? node.namedChildren.find((child) => /declarator$|identifier$/.test(child.type));
    } else {
      const name = type.startsWith("operator") ? "operator" : compact(field(node, "name") ?? node).replace("~", "");
      if (!/^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(name)) return undefined;
      const signature = type === "operator_cast" ? "" : call && signatureOf(call);
      return { name: [...names, name].join("."), signature: signature?.replace(/^/, () => written + compact(node)) };
    }
  }
  return undefined;
}

function signatureOf(call: Node): string {
  const parameters = field(call, "parameters");
  const types = parameters?.namedChildren.filter((child) => !child.isExtra).map(typeOf);
  const qualifiers = call.namedChildren.filter(({ type }) => /_qualifier$|^requires|^trailing/.test(type));
  return `(${types})${qualifiers.map(compact)}`;
}

/** A parameter without its name and its default value. */
function typeOf(parameter: Node): string {
  const declarator = field(parameter, "declarator");
  if (!declarator) return compact(parameter).replace(/=.*/, "");
  const type = parameter.text.slice(0, declarator.startIndex - parameter.startIndex);
  return (type + declarator.text.replace(/\w+\s*$/, "")).replace(/\s+/g, "");
}
