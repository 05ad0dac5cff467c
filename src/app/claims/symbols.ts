import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import { lookUp } from "../../git/objects.js";
import { readTextBlob } from "../../git/text.js";
import type { SymbolHolders } from "../../model/outcome.js";
import type { Task } from "../../model/task.js";
import { hasKeys } from "../../scope/keys.js";
import { overlap } from "../../scope/overlap.js";
import type { Region } from "../../scope/region.js";
import { outermost, ownerOfTopLevel, REST, topLevelOf } from "../../scope/symbols.js";
import type { KeyOutline } from "../../symbols/keys/outline.js";
import { hasSymbolsOrKeys } from "../../symbols/languages.js";
import type { Outline } from "../../symbols/outline.js";

/** A file that does not exist yet has an empty outline. Returns undefined if the file cannot be parsed. */
async function outlineAt({ git }: Repo, commit: string, path: string): Promise<Outline | KeyOutline | undefined> {
  if (!hasSymbolsOrKeys(path)) return undefined;
  const name = `${commit}:${path}`;
  const [text, outline] = await Promise.all([
    readTextBlob(git, name),
    hasKeys(path)
      ? import("../../symbols/keys/outline.js").then((it) => it.keyOutline)
      : import("../../symbols/outline.js").then((it) => it.outline),
  ]);
  const source = text ?? ((await lookUp(git, [name]))[0] ? undefined : "");
  return source === undefined ? undefined : outline(path, source);
}

/** Replaces typed symbol names with their names in the outline, because claims are compared only by name. */
export async function resolveSymbols<R extends Region>(
  ctx: Context<"repo" | "output">,
  commit: string,
  region: R,
): Promise<R> {
  const { pattern: path, symbols: typed } = region;
  const except = region.except && (await Promise.all(region.except.map((out) => resolveSymbols(ctx, commit, out))));
  const resolved = except ? { ...region, except } : region;
  if (!typed) return resolved;

  const found = await outlineAt(ctx.repo, commit, path);
  if (!found) {
    ctx.output.note(
      `${path}#${typed.join(",")} covers the whole file, since ${hasSymbolsOrKeys(path) ? "it could not be parsed" : "Ambit does not support symbols in its language"}.`,
    );
    return { ...resolved, symbols: undefined };
  }
  const { nearestNames, resolveName } = await import("../../symbols/names.js");
  const names = typed.map((name): ReturnType<typeof resolveName> => {
    const owner = ownerOfTopLevel(name);
    if (owner === REST) return { name, exists: true };
    if ("resolve" in found) return found.resolve(name);
    const symbol = resolveName(found, owner ?? name);
    return owner && symbol.exists ? { ...symbol, name: topLevelOf(symbol.name) } : symbol;
  });
  for (const { name, near } of names.filter(({ exists }) => !exists)) {
    const others = near ? "" : nearestNames(found, name).join(", ");
    const advice = near ? ` Did you mean ${near}?` : others && ` The nearest names there: ${others}.`;
    ctx.output.note(`${path} has no ${name} yet, so it counts as a symbol to add.${advice}`);
  }
  return { ...resolved, symbols: outermost(names.map(({ name }) => name)) };
}

/** Returns a file's outline, with the `claims` that cover each symbol. Symbols that do not exist yet come last. */
export async function symbolHolders(
  { repo, settings }: Context<"repo" | "settings">,
  commit: string,
  path: string,
  claims: Task[],
): Promise<SymbolHolders[] | undefined> {
  const found = await outlineAt(repo, commit, path);
  if (!found) return undefined;
  const known = new Map(
    found.symbols.toReversed().map(({ name, kind, startLine }) => [name, { name, kind, line: startLine }]),
  );
  const claimed = claims.flatMap(({ scope }) =>
    scope.flatMap(({ pattern, symbols = [] }) => (pattern === path ? symbols : [])),
  );
  const planned = [...new Set(claimed)]
    .filter((name) => !known.has(name))
    .map((name) => ({ name, kind: ownerOfTopLevel(name) === undefined ? "new" : "code" }));
  return [...[...known.values()].sort((a, b) => a.line - b.line), ...planned].map((symbol) => {
    const region: Region = { pattern: path, kind: "literal", symbols: [symbol.name] };
    const holders = claims.filter(({ scope }) =>
      scope.some((entry) => overlap(entry, region, settings.rules) !== undefined),
    );
    return { ...symbol, holders: holders.map(({ id }) => id) };
  });
}
