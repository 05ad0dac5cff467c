import { expect, test } from "vitest";
import { detectSetup } from "../../src/workspace/detect-setup.js";
import { project } from "../checks/project.js";

type Files = Parameters<typeof project>[0];

const commands = async (files: Files) => (await detectSetup(project(files))).map(({ command }) => command);
const manifest = (fields = {}) => ({ "package.json": { devDependencies: { mocha: "11" }, ...fields } });
const venv = "python3 -m venv .venv";
const pip = ".venv/bin/python -m pip install";

test.each<Files>([
  { "package.json": { scripts: { test: "node --test" } }, "package-lock.json": "" },
  { "go.mod": "", "Cargo.toml": "", "pom.xml": "" },
  { "pyproject.toml": "[tool.ruff]", "requirements.txt": "# none yet\r\n", "pytest.ini": "" },
])("nothing to install in %j", async (files) => {
  expect(await commands(files)).toEqual([]);
});

test.each<[Files, string]>([
  [manifest(), "npm install --no-package-lock --include=dev --no-audit --no-fund"],
  [{ ...manifest(), "package-lock.json": "" }, "npm ci --include=dev --no-audit --no-fund"],
  [{ ...manifest(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile --prod=false"],
  [{ ...manifest({ packageManager: "pnpm@10.0.0" }), "yarn.lock": "" }, "pnpm install --no-lockfile --prod=false"],
  [{ ...manifest(), "yarn.lock": "" }, "yarn install --frozen-lockfile --production=false --non-interactive"],
  [{ "package.json": {}, "yarn.lock": "", ".yarnrc.yml": "" }, "yarn install --immutable"],
  [{ ...manifest(), "yarn.lock": "# generated\r\n\r\n__metadata:\r\n" }, "yarn install --immutable"],
  [manifest({ packageManager: "bun@1.3.0" }), "bun install --no-save"],
  [
    { "requirements.txt": "flask", "requirements-docs.txt": "sphinx", "pytest.ini": "" },
    `${venv} && ${pip} -r requirements.txt && ${pip} pytest`,
  ],
  [{ "requirements/testing.txt": "ruff" }, `${venv} && ${pip} -r requirements/testing.txt`],
  [{ "requirements/test.txt": "pytest" }, `${venv} && ${pip} -r requirements/test.txt`],
  [
    { "pyproject.toml": "[build-system]\n[project.optional-dependencies]\ntest = ['pytest']\ngpu = ['torch']" },
    `${venv} && ${pip} -e '.[test]'`,
  ],
  [
    {
      "pyproject.toml":
        "[project]\ndependencies = ['flask>=3']\n[dependency-groups]\nbase = ['pytest']\ndev = [{ include-group = 'base' }]",
    },
    `${venv} && ${pip} 'flask>=3' pytest`,
  ],
  [
    { "pyproject.toml": "[dependency-groups]\ntest = ['pytest']\ndocs = ['sphinx']", "uv.lock": "" },
    "UV_PROJECT_ENVIRONMENT=.venv uv sync --locked --all-packages --group test",
  ],
])("%j", async (files, command) => {
  expect(await commands(files)).toEqual([command]);
});

test("husky is kept from changing the git config that worktrees share", async () => {
  expect(await commands(manifest({ devDependencies: { husky: "9" } }))).toEqual([
    expect.stringMatching(/^HUSKY=0 npm/),
  ]);
});

test("Poetry installs into the project, and takes back only a lockfile that the project lacks", async () => {
  const pyproject = { "pyproject.toml": "[tool.poetry]" };
  expect((await commands(pyproject))[0]).toMatch(/rm -f poetry\.lock.*IN_PROJECT=true/);
  expect((await commands({ ...pyproject, "poetry.lock": "" }))[0]).not.toContain("rm ");
});

test("a manifest that does not parse is left for its installer to explain", async () => {
  const setups = await detectSetup(project({ "package.json": "{", "pyproject.toml": "[" }));
  expect(setups.map(({ tool }) => tool)).toEqual(["npm", "python3"]);
});

test("uv is told to fail if the lockfile does not match the manifest", async () => {
  const [command] = await commands({ "pyproject.toml": "[project]\ndependencies = ['flask']", "uv.lock": "" });
  expect(command?.split(" ")).toContain("--locked");
});
