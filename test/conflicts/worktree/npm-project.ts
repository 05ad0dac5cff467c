import { scratchRepo } from "../../support/repo.js";

export const install = "npm install --package-lock-only --offline --no-audit --no-fund";

export function npmProject(config = "") {
  const local = (name) => [`local/${name}/package.json`, JSON.stringify({ name, version: "1.0.0" })];
  const repo = scratchRepo({
    ...Object.fromEntries(["first", "left", "right"].map(local)),
    "package.json": `${JSON.stringify({ name: "app", version: "1.0.0", dependencies: { first: "file:local/first" } }, null, 2)}\n`,
    "CHANGELOG.md": "# Changes\n\n## Unreleased\n\n- Begin\n",
    ".gitignore": "node_modules\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
    "ambit.toml": `setup = ""\n${config}`,
  });
  repo.sh(install);
  repo.commit({});
  return repo;
}

export async function bothAdd(repo) {
  const task = await repo.claim("Add left", ["-s", "package.json"]);
  repo.sh(`${install} ./local/left`, task.workspace);
  repo.sh(`${install} ./local/right`);
  repo.commit({});
  return task;
}
