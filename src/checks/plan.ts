import { posix } from "node:path";
import type { ProjectFiles } from "../base/project-files.js";
import { configuredRegions, type Project } from "../context/project.js";
import { projectFilesAt } from "../git/objects.js";
import { matches } from "../scope/match.js";
import type { Check } from "./check.js";
import { detectChecks } from "./detect.js";

const order: Check["kind"][] = ["build", "lint", "test", "other"];

function kindOf(name: string): Check["kind"] {
  return order.find((kind) => name.toLowerCase().split(/[-_:]/)[0] === kind) ?? "other";
}

/** The project's gate: from `ambit.toml`, or else detected on the target. Never from the work that it judges. */
export async function checksFor(project: Project, tip: string): Promise<Check[]> {
  const { checks, setup } = project.config;
  if (!checks) return detectChecks(await projectFilesAt(project.git, tip), setup?.command !== "");
  return checks
    .map((check) => ({ ...check, detected: false, kind: kindOf(check.name) }))
    .sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind));
}

export async function appliesTo(project: Project, check: Check, tip: string, changed: string[]): Promise<boolean> {
  if (!check.paths?.length) return true;
  const regions = await configuredRegions(project, `checks.${check.name}.paths`, check.paths, tip);
  return changed.some((path) => regions.some((region) => matches(region, path, project.rules)));
}

/** Dependencies that are found by a path out of the repository, and so are not there in a worktree. */
export async function dependenciesOutside(files: ProjectFiles): Promise<string[]> {
  const manifests = ["package.json", "Cargo.toml", "go.mod", "pyproject.toml", "requirements.txt"];
  const found: string[] = [];
  for (const name of manifests.filter((manifest) => files.names.includes(manifest))) {
    const byPath = /(?:"(?:file|link|portal):|\bpath\s*=\s*"|=>\s*|^-e\s+)(\.[^"\s]*)/gm;
    for (const [text, path = ""] of (await files.text(name))?.matchAll(byPath) ?? []) {
      if (posix.normalize(path).startsWith("..")) found.push(`${text.replaceAll('"', "")} in ${name}`);
    }
  }
  return found;
}
