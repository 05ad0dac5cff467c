import { lastName } from "../../scope/syntax.js";
import { splitText } from "../text.js";
import { commaPlace, type Format, type Key } from "./tree.js";

const maxLength = 500_000;

export async function formatOf(path: string): Promise<Format> {
  if (lastName(path) === "go.mod") return (await import("./go-mod.js")).format;
  if (lastName(path) === "pyproject.toml") return (await import("./toml.js")).pyproject;
  if (/\.toml$/i.test(path)) return (await import("./toml.js")).format;
  return (/\.ya?ml$/i.test(path) ? await import("./yaml.js") : await import("./json.js")).format;
}

/** Returns undefined if the text does not parse, is too long, or cannot be divided. */
export function readKeys(format: Format, source: string): Key | undefined {
  if (source.length > maxLength || source.includes(commaPlace)) return undefined;
  const root = format.read(plain(source));
  return root?.keys && root;
}

/** What the file means, with a `Map` for each map. Undefined if it does not parse. */
export function readValue(format: Format, source: string): unknown {
  return source.trim() === "" ? new Map() : format.value(plain(source));
}

/** The names of the keys that the file has twice. */
export function repeatedKeys(format: Format, source: string): string[] {
  return source.length > maxLength ? [] : (format.repeated?.(plain(source)) ?? []);
}

function plain(source: string): string {
  return splitText(source).lines.join("");
}
