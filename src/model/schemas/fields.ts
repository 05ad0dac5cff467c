// Building blocks for the schemas of replies. A reply's fields may be added to, but never renamed or removed.

import * as z from "zod/mini";

/** The schemas that the OpenAPI document lists, with their names there. */
export const components = z.registry<{ id: string }>();

/** Lists a schema in the OpenAPI document. The name is public, and must not change. */
export function named<Schema extends z.ZodMiniType>(id: string, schema: Schema): Schema {
  components.add(schema as z.ZodMiniType, { id });
  return schema;
}

/** An object schema that the OpenAPI document lists. */
export function namedObject<Shape extends z.core.$ZodShape>(id: string, shape: Shape) {
  return named(id, z.object(shape));
}

export const text = z.string();
export const texts = z.array(text);
export const optionalText = z.optional(text);
