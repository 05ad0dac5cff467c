/** Each lockfile's name, and the name of the manifest that it is generated from. */
export const lockfiles: Record<string, string> = {
  "package-lock.json": "package.json",
  "npm-shrinkwrap.json": "package.json",
  "pnpm-lock.yaml": "package.json",
  "yarn.lock": "package.json",
  "bun.lock": "package.json",
  "bun.lockb": "package.json",
  "Cargo.lock": "Cargo.toml",
  "go.sum": "go.mod",
  "uv.lock": "pyproject.toml",
  "poetry.lock": "pyproject.toml",
  "Gemfile.lock": "Gemfile",
  "composer.lock": "composer.json",
};
