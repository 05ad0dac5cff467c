// The lists of pyproject.toml whose items are requirements. Each item is named by its package.

import { repeats } from "./tree.js";

const LIST =
  /^(project\.dependencies|(project\.optional-dependencies|dependency-groups)\.[^.]+|build-system\.requires|tool\.uv\.dev-dependencies)(?=\.|$)/;

export function isRequirementList(name: string): boolean {
  return LIST.exec(name)?.[0] === name;
}

/** Python takes `Flask_Login` and `flask.login` for the same package as `flask-login`. */
function normalize(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

/** A dependency group may also include another group. Undefined for any other item. */
export function requirementName(item: unknown): string | undefined {
  const group = item instanceof Map ? item.get("include-group") : undefined;
  if (typeof group === "string") return normalize(`include-group:${group}`);
  const name = typeof item === "string" ? /^\s*([a-z\d][\w.-]*)/i.exec(item)?.[1] : undefined;
  return name && normalize(name);
}

export function canonicalRequirement(typed: string): string {
  const list = LIST.exec(typed)?.[0];
  return list && list !== typed ? `${list}.${normalize(typed.slice(list.length + 1))}` : typed;
}

/** A package may be listed once for each environment marker. */
export function repeatedPackages(items: unknown[]): string[] {
  const identities = items.flatMap((item) => {
    const name = requirementName(item);
    const marker = typeof item === "string" ? item.split(";")[1] : undefined;
    return name ? `${name};${marker?.replace(/[\s"']/g, "") ?? ""}` : [];
  });
  return repeats(identities).map((identity) => identity.slice(0, identity.indexOf(";")));
}
