import { hasKeys } from "../../../scope/keys.js";
import { isJson } from "../../../symbols/json-tree.js";
import { splitText } from "../../../symbols/text.js";
import type { Merged, Sides } from "../sides.js";
import { mergeJson } from "./json.js";
import { mergeKeys } from "./keys.js";

/** Also the lockfiles whose tool Ambit does not know. */
const LOCKFILE = /(^|[/._-])(lock|shrinkwrap)\.(json|ya?ml|toml)$|(^|\/)pylock\.[^/]*toml$/i;

export async function mergeData(path: string, sides: Sides): Promise<Merged | undefined> {
  if (!hasKeys(path) || LOCKFILE.test(path)) return undefined;
  const text = isJson(path) ? mergeJson(path, sides) : await mergeKeys(path, sides);
  if (text === undefined || (mixesLineBreaks(text) && !Object.values(sides).some(mixesLineBreaks))) return undefined;
  return { lines: splitText(text).lines, rules: [ruleOf(path)] };
}

function mixesLineBreaks(text: string): boolean {
  return text.includes("\r\n") && /(^|[^\r])\n/.test(text);
}

function ruleOf(path: string): string {
  if (isJson(path)) return "json";
  return /\.toml$/i.test(path) ? "toml" : /\.ya?ml$/i.test(path) ? "yaml" : "go.mod";
}
