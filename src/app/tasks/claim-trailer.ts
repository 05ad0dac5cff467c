// The guard of a session that the user started sees only the text that a command printed. So a grant names its task in
// a trailer line, which does not depend on the wording of the message.

import { sessionsFolder } from "../../agents/session-file.js";
import { listFolder } from "../../base/files.js";

const key = "Ambit-Claim";

/** Adds the trailer only if a guard may read it, that is, in a repository that has guarded sessions. */
export function withClaimTrailer(stateDir: string, message: string, task: string): string {
  return listFolder(sessionsFolder(stateDir)).length > 0 ? `${message}\n${key}: ${task}` : message;
}

/** Returns the task ids in the trailers of a tool's result. */
export function claimedIn(result: string): string[] {
  return [...result.matchAll(new RegExp(`${key}: (t-\\w{6})`, "g"))].map(([, task = ""]) => task);
}
