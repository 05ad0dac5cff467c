import { parse } from "smol-toml";
import { type ProjectFiles, textOfAll } from "../base/project-files.js";

export interface PythonProject {
  /** The program that installs into `.venv`. Absent when there is nothing to install. */
  installer?: "uv" | "poetry" | "python3";
  /** Whether the root is a package that can be installed. */
  packaged: boolean;
  /** The manifest's requirements, including those of `extras`. Used when the root cannot be installed as a package. */
  requirements: string[];
  requirementFiles: string[];
  /** The extras that development needs. Other extras may be very large, or conflict with each other. */
  extras: string[];
  /** The dependency groups that development needs, each with its requirements. */
  groups: Record<string, string[]>;
  pytest: ToolUse;
  ruff: ToolUse;
  /** The text of the root files that can configure pytest. */
  settings: string;
}

/** `declared`: the set-up installs the tool. `configured`: the project uses the tool but does not list it. */
type ToolUse = "declared" | "configured" | "unused";

/** The usual contents of a requirements/ folder. */
export const inRequirementsFolder = ["base.txt", "dev.txt", "test.txt", "tests.txt", "testing.txt"];

const forDevelopment = /(^|[-_./])(dev|develop|development|tests?|testing|lint)($|[-_.])/;

/** Reads the facts about a Python project that both the set-up and the checks use. */
export async function readPythonProject(files: ProjectFiles): Promise<PythonProject> {
  const has = (...names: string[]) => names.some((name) => files.names.includes(name));
  const [pyprojectText, setup, ini] = await Promise.all([
    textOfAll(files, /^pyproject\.toml$/),
    textOfAll(files, /^setup\.(py|cfg)$/),
    textOfAll(files, /^(\.?pytest\.(ini|toml)|tox\.ini)$/),
  ]);
  const pyproject = parseToml(pyprojectText);
  const project = tableAt(pyproject, "project");
  const tools = tableAt(pyproject, "tool");
  const manager = has("uv.lock") ? "uv" : has("poetry.lock") || "poetry" in tools ? "poetry" : undefined;
  // With uv or Poetry, requirements files are only exports of the lockfile, so they are not installed.
  const requirementFiles = manager ? new Map<string, string>() : await readRequirements(files);
  const extras = neededLists(tableAt(project, "optional-dependencies"));
  const groups = neededLists(tableAt(pyproject, "dependency-groups"));
  const uvDev = strings(tableAt(tools, "uv")["dev-dependencies"]);
  if (uvDev.length > 0) groups.dev = [...(groups.dev ?? []), ...uvDev];
  const legacyExtras = /extras_require/.test(setup)
    ? ["dev", "test", "tests", "testing"].filter((name) =>
        new RegExp(`["']${name}["']\\s*:|^${name}\\s*=`, "m").test(setup),
      )
    : [];
  const requirements = [...strings(project.dependencies), ...Object.values(extras).flat()];
  const listed = [
    ...requirements,
    ...Object.values(groups).flat(),
    ...poetryDependencies(tableAt(tools, "poetry")),
    ...[...requirementFiles.values()].flatMap((text) => text.split("\n")).filter((line) => /^\s*[^#\s]/.test(line)),
  ];
  const settings = [pyprojectText, setup, ini].join("\n");
  const use = (tool: string, configured: boolean): ToolUse =>
    lists(listed, tool) ? "declared" : configured ? "configured" : "unused";

  // Entry points, generated metadata and compiled parts exist only after an install, even with no dependencies.
  const generates =
    has("setup.py") ||
    /install_requires|maturin|scikit.build|mesonpy/.test(settings) ||
    ["scripts", "entry-points", "dynamic"].some((key) => key in project);
  return {
    installer: manager ?? (generates || listed.length > 0 ? "python3" : undefined),
    // An application often has a [project] table only to list its dependencies, and setuptools rejects its layout.
    packaged: generates || "build-system" in pyproject || ("project" in pyproject && has("src")),
    requirements,
    requirementFiles: [...requirementFiles.keys()],
    extras: [...Object.keys(extras), ...legacyExtras],
    groups,
    pytest: use(
      "pytest",
      has("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml") ||
        /^[^#\n]*\bpytest\b/m.test(settings),
    ),
    ruff: use("ruff", has("ruff.toml", ".ruff.toml") || "ruff" in tools),
    settings,
  };
}

/** The main and development requirements files. Those for docs, GPUs or deployment often conflict with them. */
async function readRequirements(files: ProjectFiles): Promise<Map<string, string>> {
  const inRoot = files.names.filter((name) => /^(.+[-_])?requirements.*\.txt$/.test(name));
  const wanted = inRoot.filter((name) => name === "requirements.txt" || forDevelopment.test(name));
  const inFolder = files.names.includes("requirements")
    ? inRequirementsFolder.map((name) => `requirements/${name}`)
    : [];
  const found = new Map<string, string>();
  for (const name of [...wanted, ...inFolder]) {
    const text = await files.text(name);
    if (text !== undefined) found.set(name, text);
  }
  return found;
}

function neededLists(table: Table): Record<string, string[]> {
  const expand = (name: string, seen: string[]): string[] => {
    const entries = table[name];
    if (!Array.isArray(entries) || seen.includes(name)) return [];
    return entries.flatMap((entry) =>
      typeof entry === "string" ? [entry] : expand(String(entry["include-group"]), [...seen, name]),
    );
  };
  const all = Object.keys(table).map((name) => [name, expand(name, [])] as const);
  const named = all.filter(([name]) => forDevelopment.test(name));
  const withPytest = all.filter(([, entries]) => lists(entries, "pytest")).slice(0, 1);
  return Object.fromEntries(named.some(([, entries]) => lists(entries, "pytest")) ? named : [...named, ...withPytest]);
}

function poetryDependencies(poetry: Table): string[] {
  const groups = Object.values(tableAt(poetry, "group")).filter((group) => isTable(group) && !group.optional);
  return [poetry, ...groups].flatMap((owner) =>
    Object.keys({ ...tableAt(owner, "dependencies"), ...tableAt(owner, "dev-dependencies") }),
  );
}

/** A plug-in such as pytest-cov counts too, because it installs its tool. */
function lists(requirements: string[], tool: string): boolean {
  return requirements.some((requirement) => new RegExp(`^\\s*${tool}\\b`, "i").test(requirement));
}

type Table = Record<string, unknown>;

function parseToml(text: string): Table {
  try {
    return parse(text);
  } catch {
    // Treat it as a package to install, so that the installer reports the syntax error and nothing passes unchecked.
    return { project: { dynamic: [] } };
  }
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null;
}

function tableAt(owner: unknown, key: string): Table {
  const value = isTable(owner) ? owner[key] : undefined;
  return isTable(value) ? value : {};
}

function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((entry) => typeof entry === "string") : [];
}
