/** The three versions in a merge: the merge base, the task or pull request (`current`), and the target (`incoming`). */
export interface Sides<T = string> {
  base: T;
  current: T;
  incoming: T;
}

export function mapSides<T, U>(sides: Sides<T>, map: (side: T) => U): Sides<U> {
  return { base: map(sides.base), current: map(sides.current), incoming: map(sides.incoming) };
}

/** The value from the side that changed it. Undefined if both sides changed it in different ways. */
export function pickChanged<T>({ base, current, incoming }: Sides<T>): T | undefined {
  if (current === base) return incoming;
  return incoming === base || incoming === current ? current : undefined;
}

export interface Merged {
  lines: string[];
  rules: string[];
}
