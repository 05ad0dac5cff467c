import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import { type PythonProject, readPythonProject } from "../workspace/python-project.js";
import { type DetectedChecks, reportVariable } from "./check.js";

export async function detectPython(files: ProjectFiles, hasSetup: boolean): Promise<DetectedChecks> {
  const project = { ...(await readPythonProject(files)), ...(!hasSetup && { installer: undefined }) };
  // If the set-up should have installed ruff, a missing ruff is a failure.
  const ruff = { command: "ruff check --no-fix .", tool: (project.ruff === "declared" && project.installer) || "ruff" };
  return {
    ecosystem: "python",
    checks: {
      lint: project.ruff === "unused" ? undefined : ruff,
      test: await (project.pytest === "unused" ? unittest : pytest)(project, files),
    },
  };
}

/** Without a .venv, the worktree must come before any installed copy of the project. */
function worktreeFirst(project: PythonProject, files: ProjectFiles): string {
  return `PYTHONPATH=${project.packaged && files.names.includes("src") ? "src:." : "."}`;
}

/** Used only if the project runs unittest with no names or folders. Otherwise, discovery may find the wrong tests. */
async function unittest(project: PythonProject, files: ProjectFiles): Promise<DetectedChecks["checks"]["test"]> {
  const recipes = `${project.settings}\n${await textOfAll(files, /^Makefile$/)}`;
  const bare = /^[^#\n]*-m unittest( discover)?( -[vqb]| \{posargs\}| \$[({]\w+[)}])*["' \r]*$/m;
  if (!bare.test(recipes)) return undefined;
  return {
    command: `${project.installer ? "" : `${worktreeFirst(project, files)} `}python3 -m unittest`,
    tool: project.installer ?? "python3",
  };
}

async function pytest(project: PythonProject, files: ProjectFiles): Promise<DetectedChecks["checks"]["test"]> {
  // A `pytest` from outside .venv would not see its packages.
  const runner = project.installer ? "python3 -m pytest" : `${worktreeFirst(project, files)} pytest`;
  const settings = `${project.settings}\n${await textOfAll(files, /^\.coveragerc$/)}`;
  const stopsEarly = /--maxfail|--exitfirst|--stepwise|--sw\b|[\s"'=]-[qvsl]*x[qvsl]*(?![\w-])/.test(settings);
  const hasThreshold = /--cov\b/.test(settings) && /fail[-_]under/.test(settings);
  const reported = !stopsEarly && !hasThreshold;
  // Without this flag, one module that fails to import stops all tests, and there are no results to compare.
  const reporting = reported ? ` --continue-on-collection-errors --junitxml="${reportVariable}"` : "";
  return {
    // Exit code 5 means that there are no tests yet. Go and Cargo count that as a pass too.
    command: `${runner}${reporting} || [ $? -eq 5 ]`,
    tool: project.installer ?? "pytest",
    ...(reported && { report: reportVariable }),
  };
}
