import { attempt } from "../../base/attempt.js";
import { readText } from "../../base/files.js";
import { type Fields, isRecord } from "../hooks/fields.js";
import { parseSettings } from "./json-edit.js";

/** Reads a CLI's own file. One that cannot be read counts as empty: the CLI will say what is wrong with it. */
export function readSettings(file: string): Fields {
  return attempt(() => parseSettings(file, readText(file) ?? "")) ?? {};
}

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((found, key) => (isRecord(found) ? found[key] : undefined), value);
}

/** The text at these keys, in the last of the layers that has one. */
export function lastText(layers: unknown[], ...keys: string[]): string | undefined {
  return layers.map((layer) => valueAt(layer, ...keys)).findLast((it): it is string => typeof it === "string" && !!it);
}

/** The values that arguments give to a flag with one of these names. */
export function flagValues(args: string[], ...names: string[]): string[] {
  return args.flatMap((arg, at) => {
    if (names.includes(arg)) return args[at + 1] ?? [];
    return names.filter((name) => arg.startsWith(`${name}=`)).map((name) => arg.slice(name.length + 1));
  });
}

export const isOn = (value: unknown) => /^(1|true|yes|on)$/i.test(String(value));
