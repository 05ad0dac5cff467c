import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import { type PythonProject, readPythonProject } from "../workspace/python-project.js";
import { type Finding, reportVariable } from "./check.js";

export async function detectPython(files: ProjectFiles, hasSetup: boolean): Promise<Finding> {
  const project = { ...(await readPythonProject(files)), ...(!hasSetup && { installer: undefined }) };
  // When set-up should have installed it, a missing ruff is a failure.
  const ruff = { command: "ruff check --no-fix .", tool: (project.ruff === "declared" && project.installer) || "ruff" };
  return {
    ecosystem: "python",
    checks: {
      lint: project.ruff === "unused" ? undefined : ruff,
      test: await (project.pytest === "unused" ? unittest : pytest)(project, files),
    },
  };
}

/** With no .venv, the worktree must come ahead of any installed copy of the project. */
function worktreeFirst(project: PythonProject, files: ProjectFiles): string {
  return `PYTHONPATH=${project.packaged && files.names.includes("src") ? "src:." : "."}`;
}

/** Only where the project runs it with no names or folders, since a search from the root may find other tests or none. */
async function unittest(project: PythonProject, files: ProjectFiles): Promise<Finding["checks"]["test"]> {
  const recipes = `${project.settings}\n${await textOfAll(files, /^Makefile$/)}`;
  const bare = /^[^#\n]*-m unittest( discover)?( -[vqb]| \{posargs\}| \$[({]\w+[)}])*["' \r]*$/m;
  if (!bare.test(recipes)) return undefined;
  return {
    command: `${project.installer ? "" : `${worktreeFirst(project, files)} `}python3 -m unittest`,
    tool: project.installer ?? "python3",
  };
}

async function pytest(project: PythonProject, files: ProjectFiles): Promise<Finding["checks"]["test"]> {
  // A `pytest` from outside .venv would not see its packages.
  const runner = project.installer ? "python3 -m pytest" : `${worktreeFirst(project, files)} pytest`;
  const settings = `${project.settings}\n${await textOfAll(files, /^\.coveragerc$/)}`;
  const stopsEarly = /--maxfail|--exitfirst|--stepwise|--sw\b|[\s"'=]-[qvsl]*x[qvsl]*(?![\w-])/.test(settings);
  const hasThreshold = /--cov\b/.test(settings) && /fail[-_]under/.test(settings);
  const reported = !stopsEarly && !hasThreshold;
  // One module that fails to import would otherwise keep every test from running, and so from being compared.
  const reporting = reported ? ` --continue-on-collection-errors --junitxml="${reportVariable}"` : "";
  return {
    // 5 means that there are no tests yet, which Go and Cargo count as a pass too.
    command: `${runner}${reporting} || [ $? -eq 5 ]`,
    tool: project.installer ?? "pytest",
    ...(reported && { report: reportVariable }),
  };
}
