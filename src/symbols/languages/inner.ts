// The members of a function: its local declarations, and the cases of its switches.

import type { Node } from "web-tree-sitter";
import { asName, type Body, binding, type Found, type Reader } from "../reader.js";

/** A longer name is of no use in a claim. */
const MAX_CASE_NAME = 60;
/** A longer table is generated. Dividing it would be slow, and could leave the file with too many parts to outline. */
export const MAX_MEMBERS = 2_000;

/**
 * The outermost of the `candidates` that `read` names, however deep they are in a function. All other lines stay the
 * function's own. A new member must be claimed, because it can change what the code around it does.
 */
export function innerBody(candidates: Node[] = [], read: Reader): Body | undefined {
  if (candidates.length > MAX_MEMBERS) return undefined;
  const members = new Map<Node, Found[]>();
  let end = 0;
  for (const node of candidates) {
    const found = node.startIndex >= end && hasOwnLines(node) ? read(node) : [];
    if (found.length === 0) continue;
    members.set(
      node,
      found.map((it) => ({ ...it, effectful: true, slot: null })),
    );
    end = node.endIndex;
  }
  const nodes = [...members.keys()].flatMap((node) => [...leadingNodes(node), node]);
  return nodes.length > 0 ? { nodes, read: (node) => members.get(node) ?? [] } : undefined;
}

/** A case is named by the words of its label. The default case has none, and belongs to the function. */
export function switchCase(label: string | undefined): Found[] {
  const name = label && /[\p{L}\p{N}]/u.test(label) ? asName(`case ${label}`) : undefined;
  return name && name.length <= MAX_CASE_NAME ? binding([name], "case") : [];
}

/** Whether no other code is on the node's first or last line. */
export function hasOwnLines(node: Node): boolean {
  const isFiller = (other: Node) => other.type === "," || other.type.endsWith("comment");
  let [previous, next] = [neighbour(node, "previousSibling"), neighbour(node, "nextSibling")];
  while (previous?.type.endsWith("comment")) previous = neighbour(previous, "previousSibling");
  while (next && isFiller(next)) next = neighbour(next, "nextSibling");
  return (!previous || lastRow(previous) < node.startPosition.row) && (!next || next.startPosition.row > lastRow(node));
}

function neighbour(node: Node | null, side: "previousSibling" | "nextSibling"): Node | null {
  return node && (node[side] ?? neighbour(node.parent, side));
}

/** Some nodes include their line break. */
function lastRow({ startPosition, endPosition }: Node): number {
  return endPosition.row - Number(endPosition.column === 0 && endPosition.row > startPosition.row);
}

/** The comments and attributes that stand above a node, on lines of their own. */
function leadingNodes(node: Node): Node[] {
  const nodes: Node[] = [];
  for (let it = node.previousSibling; it && /comment$|^attribute_item$/.test(it.type); it = it.previousSibling) {
    const previous = neighbour(it, "previousSibling");
    if (previous && lastRow(previous) === it.startPosition.row) break;
    nodes.unshift(it);
  }
  return nodes;
}
