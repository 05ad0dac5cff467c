// The guard of a session that the user started sees only the text that a command printed. So a grant names its task
// in a trailer line, which stays the same whatever the message around it says.

import { sessionsFolder } from "../../agents/session-file.js";
import { namesIn } from "../../base/files.js";

const key = "Ambit-Claim";

/** Adds the trailer where a guard may read it: in a repository that has guarded sessions. */
export function withClaimTrailer(stateDir: string, message: string, task: string): string {
  return namesIn(sessionsFolder(stateDir)).length > 0 ? `${message}\n${key}: ${task}` : message;
}

/** The tasks that the trailers in a tool's result name. */
export function claimedIn(result: string): string[] {
  return [...result.matchAll(new RegExp(`${key}: (t-\\w{6})`, "g"))].map(([, task = ""]) => task);
}
