import { spawn } from "node:child_process";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../../base/ids.js";
import { system } from "../../../base/platform/current.js";
import { shorten } from "../../../base/words.js";

/**
 * Runs its arguments with a time limit that holds after Ambit has exited. The notifier's output may have secrets, so
 * only how it ended is logged.
 */
const withTimeLimit = `seconds=$1 log=$2 task=$3; shift 3
say() { echo "$(date '+%Y-%m-%d %H:%M:%S') The notifier for $task $1." >> "$log"; }
exec 3<&0
sleep "$seconds" & timer=$!
{ "$@" <&3 || say "exited with status $?"; kill "$timer"; } &
wait "$timer" && { say "was ended after $seconds s"; kill -KILL 0; }`;

export interface Notifier {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Where `notify.log` goes. */
  folder: string;
  timeoutSeconds: number;
}

/** The command that shows a notification on the desktop. The texts are arguments, and never part of a script. */
export function desktopCommand(title: string, message: string, desktop = system): string[] {
  const [head = "", body = ""] = [title, message].map((text) => shorten(text.replace(/\p{Cc}/gu, " "), 200));
  return desktop.notification(head, body);
}

/** Starts a notifier in a session of its own, and does not wait for it. */
export function startNotifier({ argv, cwd, env, folder, timeoutSeconds }: Notifier, task: string, input: string): void {
  // With a pipe, a notifier that does not read a long event would keep this process from exiting.
  const file = join(folder, newId("event-"));
  let stdin: number;
  try {
    writeFileSync(file, input, { mode: 0o600 });
    stdin = openSync(file, "r");
  } finally {
    rmSync(file, { force: true });
  }
  try {
    const args = ["-c", withTimeLimit, "sh", String(timeoutSeconds), join(folder, "notify.log"), task, ...argv];
    spawn("/bin/sh", args, { cwd, env, detached: true, stdio: [stdin, "ignore", "ignore"] })
      .on("error", () => {})
      .unref();
  } finally {
    closeSync(stdin);
  }
}
