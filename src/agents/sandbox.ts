import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { messageOf, UserError } from "../base/errors.js";
import { shorten } from "../base/words.js";

export interface Confinement {
  /** Files and folders. Those that do not exist are passed over. */
  writable: string[];
  /** A private folder, which becomes TMPDIR. */
  tmp: string;
  cwd: string;
}

function refusal(why: string, hint: string): UserError {
  return new UserError("no-sandbox", `The sandbox cannot be had: ${why}`, [hint, "Or run without --sandbox."]);
}

/** Found on Ambit's own PATH: the agent's begins with folders that the agent can write. */
function bubblewrap(): string {
  if (process.platform !== "linux") throw refusal("it needs Linux.", "Run Ambit in a Linux container or machine.");
  const found = which.sync("bwrap", { nothrow: true });
  if (!found) throw refusal("bubblewrap is not installed.", "Install it, for example with: apt-get install bubblewrap");
  return found;
}

/**
 * The argv that runs `argv` with all else read-only, /tmp included, since repositories may lie there.
 * There is no `--new-session`: the program must stay in the process group by which it is ended.
 */
export function confine(argv: string[], { writable, tmp, cwd }: Confinement): string[] {
  // bubblewrap cannot mount on a symbolic link.
  const places = [...writable.filter(existsSync), tmp].map((path) => realpathSync(path));
  const gitLink = join(realpathSync(cwd), ".git");
  return [
    bubblewrap(),
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    // Without its own process ids it could write through /proc/PID/root, and root could mount / anew.
    ...["--unshare-pid", "--cap-drop", "ALL", "--die-with-parent"],
    ...places.flatMap((path) => ["--bind", path, path]),
    // Pointed at another repository, this file would make Ambit's own git run that repository's hooks, unconfined.
    ...["--ro-bind-try", gitLink, gitLink],
    ...["--setenv", "TMPDIR", tmp, "--chdir", cwd],
    // bubblewrap does not wait for its own first process, which would then be seen as left running.
    ...["--as-pid-1", "--", "/bin/sh", "-c", '"$@"; exit $?', "sh", ...argv],
  ];
}

/** Tries it, since a kernel or a container may forbid the namespaces that bubblewrap needs. */
export async function requireSandbox(): Promise<void> {
  const tmp = mkdtempSync(join(tmpdir(), "ambit-probe-"));
  try {
    const probe = ["/bin/sh", "-c", ': > "$TMPDIR/probe"'];
    const [program, ...args] = confine(probe, { writable: [], tmp, cwd: tmp }) as [string, ...string[]];
    await promisify(execFile)(program, args, { timeout: 20_000 }).catch((error) => {
      throw refusal(
        shorten(error.stderr || messageOf(error), 300),
        "bubblewrap needs user namespaces, which many containers forbid, as does AppArmor on Ubuntu 24.04 and later.",
      );
    });
  } finally {
    rmSync(tmp, { recursive: true, force: true });
  }
}
