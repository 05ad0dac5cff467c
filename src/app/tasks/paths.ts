import { isAbsolute, posix, relative } from "node:path";
import { UserError } from "../../base/errors.js";
import type { Place } from "../../scope/parse.js";

/** Makes a path that the caller typed relative to the repository. The root is the empty string. */
export function pathFromRoot({ root, cwd }: Place, typed: string): string {
  const path = posix.normalize(isAbsolute(typed) ? relative(root, typed) : posix.join(cwd, typed)).replace(/\/$/, "");
  if (path.split("/")[0] === "..")
    throw new UserError("bad-path", `${typed} is outside the repository.`, ["Name a path in it."]);
  return path === "." ? "" : path;
}
