import { join, quote } from "shlex";
import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import { type NodeProject, nodeLockfiles, readNodeProject } from "./node-project.js";
import { readBundlerProject, readComposerProject } from "./php-and-ruby.js";
import { inRequirementsFolder, type PythonProject, readPythonProject } from "./python-project.js";

/** File names, with `*` as the only wildcard. The set-up runs again when such a file changes, at any depth. */
export const setupInputNames: string[] = [
  "package.json",
  ...nodeLockfiles,
  "pnpm-workspace.yaml",
  ".pnpmfile.*",
  ".npmrc",
  ".yarnrc",
  ".yarnrc.yml",
  "bunfig.toml",
  "binding.gyp",
  "*.patch",
  ".nvmrc",
  ".node-version",
  ".tool-versions",
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "uv.lock",
  "uv.toml",
  "poetry.lock",
  "poetry.toml",
  "*requirements*.txt",
  "constraints*.txt",
  ".python-version",
  ...inRequirementsFolder,
  "composer.json",
  "composer.lock",
  "Gemfile",
  "Gemfile.lock",
  "*.gemspec",
  ".ruby-version",
];

/** Names of set-up outputs that contain only dependencies, and nothing built from the project's sources. */
export const dependencyFolders: string[] = [
  "node_modules",
  ".yarn",
  ".pnp.cjs",
  ".pnp.loader.mjs",
  ".pnp.data.json",
  ".venv",
  "*.egg-info",
];

interface Setup {
  command: string;
  tool: string;
}

/**
 * One install command for each ecosystem that needs one inside the worktree. Go, Cargo, Maven, Gradle and dotnet
 * download dependencies during the build.
 */
export async function detectSetup(files: ProjectFiles): Promise<Setup[]> {
  const [node, python] = await Promise.all([readNodeProject(files), readPythonProject(files)]);
  const setups: Setup[] = [];
  if (node && needsInstall(node, files)) {
    setups.push({ command: withoutGitHooks(node) + (await nodeInstall(node, files)), tool: node.manager });
  }
  if (python.installer) setups.push({ command: pythonInstall(python, files).join(" && "), tool: python.installer });
  // These often need more than this machine has, such as a PHP extension. The check reports that, and no task is stopped.
  const [composer, bundler] = await Promise.all([readComposerProject(files), readBundlerProject(files)]);
  if (composer) setups.push({ command: `(${composer.install} || true)`, tool: "composer" });
  if (bundler) setups.push({ command: `(${bundler.install} || true)`, tool: "bundle" });
  return setups;
}

function needsInstall({ readable, manifest, dependencies }: NodeProject, { names }: ProjectFiles): boolean {
  return (
    !readable ||
    dependencies.length > 0 ||
    manifest.workspaces !== undefined ||
    ["preinstall", "install", "postinstall", "prepare"].some((script) => manifest.scripts[script]) ||
    // Yarn 2 and later run no script before an install.
    /^yarn@(?!1\.)/.test(manifest.packageManager) ||
    ["pnpm-workspace.yaml", "binding.gyp", ".yarnrc.yml"].some((name) => names.includes(name))
  );
}

/** These tools write to the git config and the hooks folder, which every worktree shares with the user's checkout. */
function withoutGitHooks({ dependencies }: NodeProject): string {
  const switches = { husky: "HUSKY=0 ", lefthook: "CI=true ", "simple-git-hooks": "SKIP_INSTALL_SIMPLE_GIT_HOOKS=1 " };
  return Object.entries(switches)
    .map(([name, assignment]) => (dependencies.includes(name) ? assignment : ""))
    .join("");
}

async function nodeInstall(project: NodeProject, files: ProjectFiles): Promise<string> {
  const { manager, locked } = project;
  const lockfile = locked ? "--frozen-lockfile" : "--no-lockfile";
  switch (manager) {
    case "npm":
      return `npm ${locked ? "ci" : "install --no-package-lock"} --include=dev --no-audit --no-fund`;
    case "pnpm":
      return `pnpm install ${lockfile} --prod=false`;
    case "bun":
      return `bun install ${locked ? "--frozen-lockfile" : "--no-save"}`;
    case "yarn":
      if (!(await isBerry(project, files))) return `yarn install ${lockfile} --production=false --non-interactive`;
      // Yarn 2 and later run no script without a lockfile, so the install must write one.
      return `yarn install ${locked ? "--immutable" : "--no-immutable"}`;
  }
}

async function isBerry({ manifest }: NodeProject, files: ProjectFiles): Promise<boolean> {
  const major = /^yarn@(\d+)/.exec(manifest.packageManager)?.[1];
  if (major) return major !== "1";
  return files.names.includes(".yarnrc.yml") || /^__metadata:/m.test(await textOfAll(files, /^yarn\.lock$/));
}

/**
 * The virtual environment cannot see system packages, because an editable install there may point to the user's
 * checkout. So pytest must be installed in it, even if the project does not list pytest.
 */
function pythonInstall(project: PythonProject, files: ProjectFiles): string[] {
  const { installer, extras, groups } = project;
  const pip = (args: string[]) => (args.length > 0 ? [`.venv/bin/python -m pip install ${join(args)}`] : []);
  const each = (flag: string, values: string[]) => values.map((value) => ` ${flag} ${quote(value)}`).join("");
  const unlisted = project.pytest === "configured" ? ["pytest"] : [];

  if (installer === "uv") {
    // `--frozen` would install from a stale lockfile without a word.
    return [
      `UV_PROJECT_ENVIRONMENT=.venv uv sync --locked --all-packages${each("--extra", extras)}${each("--group", Object.keys(groups))}`,
      ...unlisted.map((name) => `uv pip install --python .venv ${name}`),
    ];
  }
  if (installer === "poetry") {
    const inProject = "POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true";
    const install = `${inProject} poetry install --no-interaction${each("--extras", extras)}`;
    // Poetry always writes a lockfile. Delete it afterwards, unless it existed before and so is someone's work.
    const installWithoutLockfile = `([ -e poetry.lock ] || trap 'rm -f poetry.lock' EXIT; ${install})`;
    return [files.names.includes("poetry.lock") ? install : installWithoutLockfile, ...pip(unlisted)];
  }
  const own = project.packaged ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : project.requirements;
  return [
    "python3 -m venv .venv",
    // Install these separately, because one requirement with a hash makes pip demand hashes for all the others.
    ...pip(project.requirementFiles.flatMap((name) => ["-r", name])),
    // List the groups' requirements, because `--group` needs pip 25.1.
    ...pip([...own, ...new Set(Object.values(groups).flat()), ...unlisted]),
  ];
}
