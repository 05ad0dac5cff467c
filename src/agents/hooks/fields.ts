export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function optionalText(fields: Fields, key: string): string | undefined {
  const value = fields[key];
  return typeof value === "string" ? value : undefined;
}

export function requiredText(fields: Fields, key: string): string {
  const value = optionalText(fields, key);
  if (!value) throw new Error(`The hook's input has no "${key}".`);
  return value;
}

/** The text of a tool's result. `keys` are the fields in which a CLI may wrap it, at any depth. */
export function resultText(value: unknown, keys = ["text", "content", "stdout", "stderr"]): string {
  if (typeof value === "string") return value;
  const parts = Array.isArray(value) ? value : isRecord(value) ? keys.map((key) => value[key]) : [];
  return parts
    .map((part) => resultText(part, keys))
    .filter(Boolean)
    .join("\n");
}
