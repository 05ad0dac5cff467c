import { isAbsolute, posix, relative } from "node:path";
import { UserError } from "../../base/errors.js";
import { locateLiteral, type Place } from "../../scope/locate.js";

/** Makes a path that the caller typed relative to the repository. The root is the empty string. */
export function pathFromRoot(place: Place, typed: string): string {
  const { root, cwd } = place;
  const path = posix
    .normalize(isAbsolute(typed) ? (locateLiteral(typed, place) ?? relative(root, typed)) : posix.join(cwd, typed))
    .replace(/\/$/, "");
  if (path.split("/")[0] === "..")
    throw new UserError("bad-path", `${typed} is outside the repository.`, ["Name a path in it."]);
  return path === "." ? "" : path;
}
