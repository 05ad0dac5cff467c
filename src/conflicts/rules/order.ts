type Compare = (a: string, b: string) => number;

const byCodeUnit: Compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const ORDERS: Compare[] = [
  byCodeUnit,
  (a, b) => byCodeUnit(a.toLowerCase(), b.toLowerCase()),
  (a, b) => a.localeCompare(b, "en"),
];

/** An order that all the lists follow, if there is one. */
export function commonOrder(...lists: string[][]): Compare | undefined {
  return ORDERS.find((compare) =>
    lists.every((list) => list.every((item, index) => index === 0 || compare(list[index - 1] ?? "", item) <= 0)),
  );
}

/**
 * Every item of both lists once: sorted if both were, else each after the item that it followed, `first`'s before
 * `second`'s. Undefined if the lists disagree on the order of what they share.
 */
export function union(first: string[], second: string[]): string[] | undefined {
  const [inFirst, inSecond] = [new Set(first), new Set(second)];
  const shared = first.filter((item) => inSecond.has(item));
  if (inFirst.size < first.length || inSecond.size < second.length) return undefined;
  if (second.filter((item) => inFirst.has(item)).some((item, index) => item !== shared[index])) return undefined;
  const order = commonOrder(first, second);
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
