import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { currentEnvironment } from "../base/environment.js";
import { messageOf, UserError } from "../base/errors.js";
import { system } from "../base/platform/current.js";
import { shorten } from "../base/words.js";

export interface SandboxOptions {
  /** The files and folders that stay writable. Those that do not exist are skipped. */
  writable: string[];
  /** A private folder, which becomes TMPDIR. */
  tmp: string;
  cwd: string;
}

function unavailable(why: string, hint: string): UserError {
  return new UserError("no-sandbox", `The sandbox is not available: ${why}`, [hint, "Or run without --sandbox."]);
}

/** Finds bubblewrap on Ambit's PATH. The agent's PATH is not used, because the agent can write to its first folders. */
function bubblewrap(): string {
  if (!system.hasNamespaces) throw unavailable("it needs Linux.", "Run Ambit in a Linux container or machine.");
  const found = which.sync("bwrap", { nothrow: true, path: currentEnvironment().PATH });
  if (!found)
    throw unavailable("bubblewrap is not installed.", "Install it, for example with: apt-get install bubblewrap");
  return found;
}

/**
 * Wraps `argv` so that only the given paths are writable. /tmp is read-only too, because repositories may be there.
 * `--new-session` is not used, because Ambit stops the program through its process group.
 */
export function sandboxCommand(argv: string[], { writable, tmp, cwd }: SandboxOptions): string[] {
  // bubblewrap cannot mount on a symbolic link.
  const mounts = [...writable.filter(existsSync), tmp].map((path) => realpathSync(path));
  const gitLink = join(realpathSync(cwd), ".git");
  return [
    bubblewrap(),
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    // Without a PID namespace, the program could write through /proc/PID/root. With capabilities, it could remount /.
    ...["--unshare-pid", "--cap-drop", "ALL", "--die-with-parent"],
    ...mounts.flatMap((path) => ["--bind", path, path]),
    // Keep `.git` read-only. If it pointed to another repository, Ambit's git would run that one's hooks outside the
    // sandbox.
    ...["--ro-bind-try", gitLink, gitLink],
    ...["--setenv", "TMPDIR", tmp, "--chdir", cwd],
    // Use a shell as PID 1. bubblewrap does not wait for its own init process, which would look like a leftover
    // process.
    ...["--as-pid-1", "--", "/bin/sh", "-c", '"$@"; exit $?', "sh", ...argv],
  ];
}

/** Throws unless the sandbox works. Runs it once, because a kernel or container may forbid the namespaces it needs. */
export async function requireSandbox(): Promise<void> {
  const tmp = mkdtempSync(join(tmpdir(), "ambit-probe-"));
  try {
    const probe = ["/bin/sh", "-c", ': > "$TMPDIR/probe"'];
    const [program, ...args] = sandboxCommand(probe, { writable: [], tmp, cwd: tmp }) as [string, ...string[]];
    await promisify(execFile)(program, args, { timeout: 20_000 }).catch((error) => {
      throw unavailable(
        shorten(error.stderr || messageOf(error), 300),
        "bubblewrap needs user namespaces, which many containers forbid, as does AppArmor on Ubuntu 24.04 and later.",
      );
    });
  } finally {
    rmSync(tmp, { recursive: true, force: true });
  }
}
