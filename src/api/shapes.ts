import * as z from "zod/mini";

/** The schemas that the OpenAPI document names. */
export const named = z.registry<{ id: string }>();

type Fields<T> = { [Key in keyof T]-?: z.ZodMiniType<T[Key]> };

/** It refuses a field that is missing, extra or narrower than the type's, so the two cannot drift apart. */
type Exactly<T, Given extends Fields<T>> = Given & {
  [Key in keyof Given]: Key extends keyof T ? ([T[Key]] extends [z.output<Given[Key]>] ? unknown : never) : never;
};

/** The schema of a plain type. */
export function shape<T>(id?: string) {
  return <Given extends Fields<T>>(fields: Exactly<T, Given>): z.ZodMiniType<T> => {
    const schema = z.object(fields as z.core.$ZodShape) as unknown as z.ZodMiniType<T>;
    if (id) named.add(schema, { id });
    return schema;
  };
}

export const text = z.string();
export const texts = z.array(text);
export const maybeText = z.optional(text);
export const whole = z.int();
export const yesNo = z.boolean();
