/** What git exports to its hooks, and what else would point a child's git at another repository or change its reading. */
const gitLocation =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|CONFIG|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|REFLOG_ACTION|AUTHOR_DATE|\w+_PATHSPECS)$/;

/** With this, whatever git starts (a hook, a merge driver, a filter) could commit as the user through the server. */
const serverToken = "AMBIT_TOKEN";

/** Without a team's store, PGPASSWORD is for a database of the project's own. */
const storeAccess = ["AMBIT_STORE", "PGPASSWORD", "PGPASSFILE"];

/** The caller's environment, fit to hand to any child. */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const withheld = [serverToken, ...(process.env.AMBIT_STORE ? storeAccess : [])];
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !gitLocation.test(name) && !withheld.includes(name)),
  );
}
