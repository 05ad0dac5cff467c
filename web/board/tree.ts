import type { Claim, Claims, ScopeEntry } from "../../src/api/page-types.js";

export interface Holding {
  claim: Claim;
  entry: ScopeEntry;
  /** The entry is drawn on another row, and covers this one, or a part of it. */
  isInherited?: boolean;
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
  /** Whether an entry names it, or something below it. */
  isClaimed: boolean;
}

const maxUnnamedRows = 5;

function isFree({ isClaimed, holdings, children }: Node): boolean {
  return !isClaimed && holdings.length === 0 && [...children.values()].every(isFree);
}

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

/** A folder stays closed if its own row says all: nothing in it is named, and all of it has the folder's holders. */
function isWorthOpening({ isClaimed, holdings, children }: Node): boolean {
  const isAlike = (child: Node) =>
    !child.isClaimed &&
    child.holdings.length === holdings.length &&
    child.holdings.every(({ claim }) => holdings.some((own) => own.claim === claim));
  return isClaimed && ![...children.values()].every(isAlike);
}

function flatten(node: Node, path: string, depth: number): Row[] {
  const isFolder = ([, child]: [string, Node]) => Number(child.kind === "folder");
  const children = [...node.children].sort((a, b) => isFolder(b) - isFolder(a) || (a[0] < b[0] ? -1 : 1));
  const unnamed = children.filter(([, child]) => !child.isClaimed);
  const hidden = new Set(unnamed.length > maxUnnamedRows + 1 ? unnamed.slice(maxUnnamedRows) : []);
  const rows = children
    .filter((child) => !hidden.has(child))
    .flatMap(([name, child]): Row[] => {
      const key = `${path}/${name}`;
      const row = { key, name, depth, kind: child.kind, holdings: child.holdings, isFree: isFree(child) };
      return [row, ...(isWorthOpening(child) ? flatten(child, key, depth + 1) : [])];
    });
  const nodes = [...hidden].map(([, child]) => child);
  const holdings = [...new Map(nodes.flatMap((it) => it.holdings).map((it) => [it.claim, it])).values()];
  const name = `${hidden.size} more`;
  const rest: Row = { key: `${path}//`, name, depth, kind: "rest", holdings, isFree: nodes.every(isFree) };
  return hidden.size > 0 ? [...rows, rest] : rows;
}

/** The repository's tree as a flat list of rows. A folder is expanded if something in it is claimed. */
export function treeRows(tree: string[], claims: Claim[], covers: Claims["covers"]): Row[] {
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
  const byTask = new Map(claims.map((claim) => [claim.task, claim]));
  for (const { path, task, entry: index } of covers) {
    const names = path.split("/").filter(Boolean);
    const node = names.reduce<Node | undefined>((parent, name) => parent?.children.get(name), root);
    const claim = byTask.get(task);
    const entry = claim?.scope[index];
    const isDrawn = (it: Node) => it.holdings.some((holding) => holding.claim === claim);
    if (node && entry && ![node, ...node.children.values()].some(isDrawn))
      node.holdings.push({ claim, entry, isInherited: true });
  }
  return flatten(root, "", 0);
}
