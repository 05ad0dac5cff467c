import { spawn } from "node:child_process";
import { fstatSync } from "node:fs";
import { system } from "../../base/platform/current.js";

/**
 * Calls `onClose` when nobody reads stdout any more, also while there is nothing to write. Returns a function that
 * stops watching.
 */
export function whenStdoutCloses(onClose: () => void): () => void {
  process.stdout.on("error", onClose);
  const stdout = fstatSync(1);
  // A closed socket fails even an empty write.
  const probe = stdout.isSocket() ? setInterval(() => process.stdout.write(""), 1000).unref() : undefined;
  // A closed pipe does not, and Node cannot poll it. On a system with no program that can, the next line tells.
  const [program, ...args] = (stdout.isFIFO() && system.pipeWatcher) || [];
  const tail = program ? spawn(program, args, { stdio: ["ignore", "inherit", "ignore"] }) : undefined;
  tail?.on("error", () => {}).on("exit", (_, signal) => signal === "SIGPIPE" && onClose());
  return () => {
    process.stdout.off("error", onClose);
    clearInterval(probe);
    tail?.kill();
  };
}
