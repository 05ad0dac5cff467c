/** Formats a TOML value on one line, for Codex's `-c` flag. The TOML library writes only whole documents. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const pairs = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)} = ${tomlValue(member)}`);
  return `{ ${pairs.join(", ")} }`;
}
