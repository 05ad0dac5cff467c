// Where test runners, linters and type checkers keep their settings.

/** A file's name, and the part of it that is the runner's. With no `part`, all of it is. */
export interface RunnerConfig {
  name: RegExp;
  part?: (text: string) => string;
}

export function parseManifest(text: string | undefined): Record<string, Record<string, unknown> | undefined> {
  try {
    return JSON.parse(text ?? "") ?? {};
  } catch {
    return {};
  }
}

function field(key: string): RunnerConfig {
  return { name: /^package\.json$/, part: (text) => JSON.stringify(parseManifest(text)[key]) ?? "" };
}

/** The tables of a TOML or INI file whose header names a tool. */
function sections(tool: string): RunnerConfig {
  const isOwn = new RegExp(`^\\[+(tool[.:])?${tool}\\b`);
  const part = (text: string) =>
    text
      .split(/^(?=\[)/m)
      .filter((section) => isOwn.test(section))
      .map((section) => section.trim())
      .join("\n");
  return { name: /^(pyproject\.toml|setup\.cfg|tox\.ini)$/, part };
}

function matching(name: RegExp, wanted: RegExp): RunnerConfig {
  return { name, part: (text) => (text.match(wanted) ?? []).join("\n") };
}

const pytest = [
  { name: /^\.?pytest\.(ini|toml)$/ },
  sections("pytest"),
  // Fixtures are test code. Hooks and lists of files to leave out decide what runs.
  matching(
    /^conftest\.py$/,
    /^(?:def pytest_|collect_ignore).*(?:\n(?:[ \t\])].*)?)*|^.*\b(?:skip|xfail|_?exit)\b.*/gm,
  ),
];

/** By the word that starts the runner. */
export const runnerConfigs = new Map<string, RunnerConfig[]>(
  Object.entries({
    npm: [matching(/^\.npmrc$/, /^\s*(script-shell|node-options|ignore-scripts|if-present)\b.*/gm)],
    vitest: [{ name: /^vitest\.(config|workspace)\./ }, matching(/^vite\.config\./, /\btest\s*:.*/gs)],
    jest: [{ name: /^jest\.config\./ }, field("jest")],
    mocha: [{ name: /^\.mocharc\./ }, field("mocha")],
    ava: [{ name: /^ava\.config\./ }, field("ava")],
    playwright: [{ name: /^playwright\.config\./ }],
    karma: [{ name: /^karma\.conf\./ }],
    c8: [{ name: /^\.(c8|nyc)rc/ }, field("c8")],
    nyc: [{ name: /^\.nycrc/ }, field("nyc")],
    bun: [{ name: /^bunfig\.toml$/ }],
    turbo: [{ name: /^turbo\.jsonc?$/ }],
    eslint: [{ name: /^(eslint\.config\.|\.eslintrc|\.eslintignore)/ }, field("eslintConfig")],
    biome: [{ name: /^biome\.jsonc?$/ }],
    tsc: [{ name: /^tsconfig.*\.json$/ }],
    pytest,
    tox: [{ name: /^tox\.(ini|toml)$/ }, sections("tox"), ...pytest],
    nox: [{ name: /^noxfile\.py$/ }, ...pytest],
    ruff: [{ name: /^\.?ruff\.toml$/ }, sections("ruff")],
    mypy: [{ name: /^\.?mypy\.ini$/ }, sections("mypy")],
    flake8: [{ name: /^\.flake8$/ }, sections("flake8")],
    cargo: [
      matching(/^Cargo\.toml$/, /^\s*((doc)?test|harness|autotests|default-members)\s*=.*/gm),
      { name: /^(\.?clippy|nextest)\.toml$/ },
    ],
    "golangci-lint": [{ name: /^\.golangci\./ }],
    gradle: [matching(/\.gradle(\.kts)?$/, /^.*\b(ignoreFailures|failFast|onlyIf|enabled|exclude\w*Test\w*)\b.*/gm)],
    mvn: [matching(/^pom\.xml$/, /<([\w.]*(skip|testFailureIgnore)\w*|exclude)>[^<]*/gi)],
    rspec: [{ name: /^\.rspec$/ }],
    rake: [{ name: /^Rakefile$/ }],
    phpunit: [{ name: /^phpunit\.xml/ }],
    just: [{ name: /^\.?[jJ]ustfile$/ }],
  }),
);

export function isRunnerConfig(fileName: string): boolean {
  return [...runnerConfigs.values()].flat().some(({ name }) => name.test(fileName));
}
