// The symbols of a JSON, YAML, TOML or go.mod file are its keys.

import { lockfiles } from "./lockfiles.js";
import { lastName } from "./syntax.js";

/** A lockfile is generated as a whole, so it has none. */
export function hasKeys(path: string): boolean {
  return (
    (/\.(jsonc?|ya?ml|toml)$/i.test(path) || lastName(path) === "go.mod") && !Object.hasOwn(lockfiles, lastName(path))
  );
}

/** The name by which a key is claimed. Characters that have a meaning in a pattern become `_`. */
export function keyName(key: string): string {
  return key.normalize("NFC").replace(/[^\p{L}\p{M}\p{N}$@:.-]|^\.|\.(?=\.|$)|^$/gu, "_");
}
