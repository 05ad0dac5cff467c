import { createServer } from "node:net";
import { delimiter, isAbsolute, join } from "node:path";
import { inheritedEnvironment } from "../base/environment.js";
import { isWithin, realPath, statOf } from "../base/files.js";
import { shortHash } from "../base/ids.js";
import type { Repo } from "../context/repo.js";
import { tryLock } from "../store/mutex.js";

/** Variables that tie a tool to one checkout's packages or build folder, or belong to the command that ran Ambit. */
const checkoutVariables =
  /^(VIRTUAL_ENV(_PROMPT)?|UV_PROJECT(_ENVIRONMENT)?|POETRY_ACTIVE|PIPENV_ACTIVE|CARGO_(BUILD_)?TARGET_DIR|CARGO_BUILD_BUILD_DIR|GOWORK|BUNDLE_GEMFILE|INIT_CWD|OLDPWD|NODE_TEST_CONTEXT|npm_(package_.*|lifecycle_.*|command|config_local_prefix)|AMBIT_(TASK|WORKSPACE|PROMPT_FILE|REPORT))$/;

/** With these variables, an agent or a check could push, or commit as the user through the server. */
const credentials = /^((GITHUB|GH|GITEA|AMBIT)_TOKEN|(GH|GITHUB)_ENTERPRISE_TOKEN|AMBIT_WEBHOOK_SECRET)$/;

const searchPaths = [
  "PATH",
  "NODE_PATH",
  "PYTHONPATH",
  "PYTHONHOME",
  "CLASSPATH",
  "LD_LIBRARY_PATH",
  "DYLD_LIBRARY_PATH",
];

/** The caller's environment, without anything that could load code from another checkout. */
export function sharedEnvironment(repo: Repo): NodeJS.ProcessEnv {
  const inherited = inheritedEnvironment();
  const env = Object.fromEntries(
    Object.entries(inherited).filter(([name]) => !checkoutVariables.test(name) && !credentials.test(name)),
  );
  const foreign = [repo.checkout, repo.location.top, repo.workspaces, inherited.VIRTUAL_ENV];
  // A shell builds these from its own spelling of the folder, which may go through a link.
  const isForeign = (entry: string) =>
    isAbsolute(entry) &&
    [entry, realPath(entry)].some((path) => foreign.some((folder) => folder && isWithin(folder, path)));
  for (const name of searchPaths) {
    const kept = env[name]?.split(delimiter).filter((entry) => !isForeign(entry));
    if (kept?.length) env[name] = kept.join(delimiter);
    else delete env[name];
  }
  return env;
}

function isolated(repo: Repo, worktree: string): NodeJS.ProcessEnv {
  const env = sharedEnvironment(repo);
  const own = [join(worktree, "node_modules", ".bin"), join(worktree, ".venv", "bin")];
  env.PATH = [...own, env.PATH ?? "/usr/bin:/bin"].join(delimiter);
  env.PWD = worktree;
  // This variable overrides a shared `build.target-dir` in the user's Cargo config.
  if (statOf(join(worktree, "Cargo.toml"))) env.CARGO_TARGET_DIR = join(worktree, "target");
  return env;
}

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const probe = createServer().once("error", () => resolve(false));
    probe.listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
}

// These ports are below the kernel's range of ephemeral ports.
const firstPort = 20_000;
const portBlocks = 1_200;
const portsPerBlock = 10;

/** Runs `work` with the environment for a command in a worktree, including its own slot number and port. */
export async function withEnvironment<T>(
  repo: Repo,
  worktree: string,
  base: string,
  work: (env: NodeJS.ProcessEnv) => Promise<T>,
): Promise<T> {
  // Users of one machine have different home folders, so they start from different ports.
  const offset = shortHash(repo.home);
  for (let slot = 1; slot <= portBlocks; slot++) {
    const unlock = tryLock(join(repo.home, "slots", String(slot)));
    if (!unlock) continue;
    try {
      const port = firstPort + ((offset + slot) % portBlocks) * portsPerBlock;
      if (!(await isFree(port))) continue;
      return await work({
        ...isolated(repo, worktree),
        AMBIT_BASE: base,
        AMBIT_SLOT: String(slot),
        PORT: String(port),
      });
    } finally {
      unlock();
    }
  }
  throw new Error(`No port from ${firstPort} upward could be opened on 127.0.0.1.`);
}
