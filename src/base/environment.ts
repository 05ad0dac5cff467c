/** Variables that git exports to its hooks, and others that would change which repository a child's git uses, or how. */
const gitLocation =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|INTERNAL_SUPER_PREFIX|NAMESPACE|CONFIG|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|REFLOG_ACTION|AUTHOR_DATE|\w+_PATHSPECS)$/;

/** With this token, any program that git starts (a hook, a merge driver, a filter) could commit as the user. */
const serverToken = "AMBIT_TOKEN";

/** Withheld only when a team's store is in use. Otherwise PGPASSWORD belongs to the project's own database. */
const storeAccess = ["AMBIT_STORE", "PGPASSWORD", "PGPASSFILE"];

/** The caller's environment, without the variables that a child process must not get. */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const withheld = [serverToken, ...(process.env.AMBIT_STORE ? storeAccess : [])];
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !gitLocation.test(name) && !withheld.includes(name)),
  );
}
