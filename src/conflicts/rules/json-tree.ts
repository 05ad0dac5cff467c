import { type MemberNode, parse, type ValueNode } from "@humanwhocodes/momoa";

export function isJson(path: string): boolean {
  return /\.jsonc?$/i.test(path);
}

/** Allows comments and trailing commas, as `tsconfig.json` and its kin do. */
export function parseJson(text: string): ValueNode | undefined {
  try {
    return parse(text, { mode: "jsonc", allowTrailingCommas: true }).body;
  } catch {
    return undefined;
  }
}

export function keyOf({ name }: MemberNode): string {
  return name.type === "String" ? name.value : name.name;
}

/** Visits every member of every object, with the keys and indexes that lead to it. */
export function* membersOf(node: ValueNode, path: string[] = []): Generator<{ path: string[]; value: ValueNode }> {
  if (node.type === "Array") {
    for (const [index, element] of node.elements.entries()) yield* membersOf(element.value, [...path, String(index)]);
  }
  for (const member of node.type === "Object" ? node.members : []) {
    const inner = [...path, keyOf(member)];
    yield { path: inner, value: member.value };
    yield* membersOf(member.value, inner);
  }
}
