import { AsyncLocalStorage } from "node:async_hooks";
import { delimiter } from "node:path";

const borrowed = new AsyncLocalStorage<NodeJS.ProcessEnv>();

/** Runs `work` with the environment of another command. The supervisor does this for each task. */
export function inEnvironment<T>(env: NodeJS.ProcessEnv, work: () => T): T {
  return borrowed.run(env, work);
}

/** The environment of the command that asked for the current work. */
export function currentEnvironment(): NodeJS.ProcessEnv {
  return borrowed.getStore() ?? process.env;
}

/** Variables that git exports to its hooks, and others that would change which repository a child's git uses, or how. */
const gitLocation =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|CONFIG|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|REFLOG_ACTION|AUTHOR_DATE|\w+_PATHSPECS)$/;

/** With this token, any program that git starts (a hook, a merge driver, a filter) could commit as the user. */
const serverToken = "AMBIT_TOKEN";

/** Withheld only when a team's store is in use. Otherwise PGPASSWORD belongs to the project's own database. */
const storeAccess = ["AMBIT_STORE", "PGPASSWORD", "PGPASSFILE"];

/** The name of the folder with the scripts and settings that restrict the git of a task's agent. */
export const agentGitFolder = "ambit-agent-git";

/** An Ambit command that an agent runs may move the target, and so may what that command starts. */
function withoutAgentGit(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (env.PATH?.includes(agentGitFolder)) {
    env.PATH = env.PATH.split(delimiter)
      .filter((folder) => !folder.endsWith(`/${agentGitFolder}/bin`))
      .join(delimiter);
  }
  if (env.GIT_CONFIG_PARAMETERS?.includes(agentGitFolder)) {
    const settings = env.GIT_CONFIG_PARAMETERS.match(/(?:'[^']*'|\\.|=)+/g) ?? [];
    env.GIT_CONFIG_PARAMETERS = settings.filter((it) => !it.endsWith(`/${agentGitFolder}/config'`)).join(" ");
  }
  if (env.BASH_ENV?.endsWith(`/${agentGitFolder}/bash-env`)) {
    if (env.AMBIT_BASH_ENV) env.BASH_ENV = env.AMBIT_BASH_ENV;
    else delete env.BASH_ENV;
    delete env.AMBIT_BASH_ENV;
  }
  return env;
}

/** The caller's environment, without the variables that a child process must not get. */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const env = currentEnvironment();
  const withheld = [serverToken, ...(env.AMBIT_STORE ? storeAccess : [])];
  return withoutAgentGit(
    Object.fromEntries(Object.entries(env).filter(([name]) => !gitLocation.test(name) && !withheld.includes(name))),
  );
}
