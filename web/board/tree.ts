import type { Claim, ScopeEntry } from "../../src/api/page-types.js";

export interface Holding {
  claim: Claim;
  entry: ScopeEntry;
}

export interface Row {
  key: string;
  name: string;
  depth: number;
  kind: "folder" | "file" | "pattern" | "symbol" | "rest";
  holdings: Holding[];
  /** True if nothing at or below this row is claimed. */
  isFree: boolean;
}

interface Node {
  kind: Row["kind"];
  holdings: Holding[];
  children: Map<string, Node>;
  isClaimed: boolean;
}

const maxFreeRows = 5;

function childOf(parent: Node, name: string, kind: Row["kind"]): Node {
  const child = parent.children.get(name) ?? { kind, holdings: [], children: new Map(), isClaimed: false };
  parent.children.set(name, child);
  return child;
}

/** Splits a pattern into tree nodes. The part with a glob is one node, and a trailing `**` means the folder itself. */
function segmentsOf(pattern: string): { name: string; kind: Row["kind"] }[] {
  const [, plain = pattern, glob] = /^((?:[^*?{/]+\/)*)(.*[*?{].*)$/s.exec(pattern) ?? [];
  const names = plain.split("/").filter(Boolean);
  const isFolder = (index: number) => index < names.length - 1 || plain.endsWith("/");
  const segments = names.map((name, index) => ({
    name,
    kind: isFolder(index) ? ("folder" as const) : ("file" as const),
  }));
  return glob && (glob !== "**" || names.length === 0) ? [...segments, { name: glob, kind: "pattern" }] : segments;
}

function flatten(node: Node, path: string, depth: number): Row[] {
  const isFolder = ([, child]: [string, Node]) => Number(child.kind === "folder");
  const children = [...node.children].sort((a, b) => isFolder(b) - isFolder(a) || (a[0] < b[0] ? -1 : 1));
  const free = children.filter(([, child]) => !child.isClaimed);
  const hidden = new Set(free.length > maxFreeRows + 1 ? free.slice(maxFreeRows) : []);
  const rows = children
    .filter((child) => !hidden.has(child))
    .flatMap(([name, child]): Row[] => {
      const key = `${path}/${name}`;
      const row = { key, name, depth, kind: child.kind, holdings: child.holdings, isFree: !child.isClaimed };
      return [row, ...(child.isClaimed ? flatten(child, key, depth + 1) : [])];
    });
  const rest: Row = { key: `${path}//`, name: `${hidden.size} more`, depth, kind: "rest", holdings: [], isFree: true };
  return hidden.size > 0 ? [...rows, rest] : rows;
}

/** The repository's tree as a flat list of rows. A folder is expanded if something in it is claimed. */
export function treeRows(tree: string[], claims: Claim[]): Row[] {
  const root: Node = { kind: "folder", holdings: [], children: new Map(), isClaimed: true };
  for (const path of tree) {
    const names = path.split("/");
    const parent = names.slice(0, -1).reduce((node, name) => childOf(node, name, "folder"), root);
    if (!path.endsWith("/")) childOf(parent, names.at(-1) as string, "file");
  }
  for (const claim of claims) {
    for (const entry of claim.scope) {
      const markClaimed = (parent: Node, { name, kind }: { name: string; kind: Row["kind"] }) =>
        Object.assign(childOf(parent, name, kind), { isClaimed: true });
      const node = segmentsOf(entry.pattern).reduce(markClaimed, root);
      const held = entry.symbols?.map((name) => markClaimed(node, { name, kind: "symbol" })) ?? [node];
      for (const { holdings } of held) holdings.push({ claim, entry });
    }
  }
  return flatten(root, "", 0);
}
