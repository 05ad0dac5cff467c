import { isDeepStrictEqual } from "node:util";
import type { Compilable, CompiledQuery } from "kysely";
import type { Db } from "./schema.js";

export interface Query<Row> {
  execute(): Promise<Row[]>;
}

const maxShapes = 500;
const byDialect = new WeakMap<object, Map<string, CompiledQuery>>();

/**
 * Builds a query once for each `shape`. Building takes longer than running, and a claim does both under the lock.
 * `parameters` are the values that `build` uses, in the order of its SQL.
 */
export function statement<Row>(
  db: Db,
  shape: string,
  parameters: unknown[],
  build: () => Compilable<Row>,
): Query<Row> & Compilable<Row> {
  const { adapter } = db.getExecutor();
  const built = byDialect.get(adapter) ?? new Map<string, CompiledQuery>();
  let first = built.get(shape);
  if (!first) {
    first = build().compile();
    if (!isDeepStrictEqual([...first.parameters], parameters)) throw new Error(`"${shape}" has different parameters.`);
    if (built.size < maxShapes) byDialect.set(adapter, built.set(shape, first));
  }
  const query = { ...first, parameters } as CompiledQuery<Row>;
  return { compile: () => query, execute: async () => (await db.executeQuery(query)).rows };
}
