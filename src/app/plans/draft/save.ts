// The file that a drafted plan goes to.

import { accessSync, constants, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { failedWith, messageOf, UserError } from "../../../base/errors.js";
import { statOf } from "../../../base/files.js";

const otherFile = "Name another file: ambit plan FILE --draft GOAL";

function fileExists(path: string, more = ""): UserError {
  return new UserError("file-exists", `${path} exists already, and was not changed.${more}`, [
    otherFile,
    "Or replace it, with --overwrite.",
  ]);
}

function cannotWrite(path: string, why: string): UserError {
  return new UserError("usage", `The plan cannot be written to ${path}: ${why}`, [otherFile]);
}

/** This runs before the agent does, so that no turn is paid for a plan that cannot be saved. */
export function requireWritable(path: string, overwrite: boolean): void {
  const existing = statOf(path);
  if (existing?.isDirectory()) throw cannotWrite(path, "it is a folder.");
  if (existing && !overwrite) throw fileExists(path);
  try {
    accessSync(existing ? path : `${dirname(path)}/.`, constants.W_OK);
  } catch (error) {
    throw cannotWrite(path, failedWith(error, "ENOENT", "ENOTDIR") ? "its folder does not exist." : messageOf(error));
  }
}

/** The file may have appeared while the agent worked. The plan is then kept at `spare`. */
export function writePlan(path: string, source: string, overwrite: boolean, spare: string): void {
  try {
    writeFileSync(path, source, { flag: overwrite ? "w" : "wx" });
  } catch (error) {
    writeFileSync(spare, source);
    const kept = ` The drafted plan is in ${spare}`;
    throw failedWith(error, "EEXIST") ? fileExists(path, kept) : cannotWrite(path, `${messageOf(error)}.${kept}`);
  }
}
