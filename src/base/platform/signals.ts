import { failedWith } from "../errors.js";

/** Asks the kernel, which answers also where processes may not be inspected. A zombie still has its pid. */
export function isPidFree(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return failedWith(error, "ESRCH");
  }
}
