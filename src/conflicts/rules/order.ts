type Compare = (a: string, b: string) => number;

const byCodeUnit: Compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const ORDERS: Compare[] = [
  byCodeUnit,
  (a, b) => byCodeUnit(a.toLowerCase(), b.toLowerCase()),
  (a, b) => a.localeCompare(b, "en"),
];

/** A sort order that all the lists already follow, if there is one. */
export function commonOrder(...lists: string[][]): Compare | undefined {
  return ORDERS.find((compare) =>
    lists.every((list) => list.every((item, index) => index === 0 || compare(list[index - 1] ?? "", item) <= 0)),
  );
}

/**
 * The items of both lists, without duplicates. If both lists are sorted, so is the result. Otherwise each item keeps
 * its position relative to the shared items, with `first`'s before `second`'s. Undefined if the shared items are in a
 * different order in the two lists.
 */
export function union(first: string[], second: string[], { maySort = true } = {}): string[] | undefined {
  const [inFirst, inSecond] = [new Set(first), new Set(second)];
  const shared = first.filter((item) => inSecond.has(item));
  if (inFirst.size < first.length || inSecond.size < second.length) return undefined;
  if (second.filter((item) => inFirst.has(item)).some((item, index) => item !== shared[index])) return undefined;
  const order = maySort && commonOrder(first, second);
  if (order) return [...new Set([...first, ...second])].sort(order);

  const items: string[] = [];
  let [a, b] = [0, 0];
  for (const item of shared) {
    const [toA, toB] = [first.indexOf(item, a), second.indexOf(item, b)];
    items.push(...first.slice(a, toA), ...second.slice(b, toB), item);
    [a, b] = [toA + 1, toB + 1];
  }
  return [...items, ...first.slice(a), ...second.slice(b)];
}
