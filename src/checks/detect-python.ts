import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import { type PythonProject, readPythonProject } from "../workspace/python-project.js";
import { type Finding, reportVariable } from "./check.js";

export async function detectPython(files: ProjectFiles): Promise<Finding> {
  const project = await readPythonProject(files);
  // When set-up should have installed it, a missing ruff is a failure.
  const ruff = { command: "ruff check --no-fix .", tool: project.ruff === "declared" ? project.installer : "ruff" };
  return {
    ecosystem: "python",
    checks: {
      lint: project.ruff === "unused" ? undefined : ruff,
      test: project.pytest === "unused" ? undefined : await pytest(project, files),
    },
  };
}

async function pytest(project: PythonProject, files: ProjectFiles): Promise<Finding["checks"]["test"]> {
  // A `pytest` from outside .venv would not see its packages. With no .venv, the worktree must come ahead of any
  // installed copy of the project.
  const importPath = project.packaged && files.names.includes("src") ? "src:." : ".";
  const runner = project.installer ? "python3 -m pytest" : `PYTHONPATH=${importPath} pytest`;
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
