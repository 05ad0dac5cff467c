import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { addTogether } from "../conflicts/worktree/add-dependencies.js";
import { scratchRepo, writeFiles } from "../support/repo.js";
import { installed } from "./forge/services.js";

const program = (name) => installed("toolchains", "bin", name);

/** The first two are added where there is no dependency yet, and the other two at one place after them. */
const packages = ["ant", "bee", "cat", "dog"];

function projectWith(tool, check, files, env) {
  const repo = scratchRepo({ ...files, "ambit.toml": `setup = ""\n[checks]\nlocked = "${check}"\n` });
  Object.assign(repo.env, { PATH: dirname(program(tool)) + delimiter + repo.env.PATH }, env);
  return repo;
}

async function addAll(repo, manager) {
  await addTogether(repo, packages.slice(0, 2), manager);
  await addTogether(repo, packages.slice(2), manager);
}

test("tasks that each add a crate run together and land, with the Cargo.lock that Cargo writes", async () => {
  const manifest = (name) => `# A crate.\n[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const files = { "Cargo.toml": manifest("app"), "src/lib.rs": "" };
  for (const name of packages)
    Object.assign(files, { [`local/${name}/Cargo.toml`]: manifest(name), [`local/${name}/src/lib.rs`]: "" });
  const repo = projectWith("cargo", "cargo tree --locked", files, { CARGO_NET_OFFLINE: "true" });
  repo.sh("cargo generate-lockfile");
  repo.commit({});

  await addAll(repo, {
    claim: (name) => [`Cargo.toml#dependencies.${name}`],
    add: (name) => `cargo add --path local/${name}`,
    lockfile: "Cargo.lock",
  });
  const lines = packages.map((name) => `${name} = { version = "1.0.0", path = "local/${name}" }\n`);
  expect(repo.read("Cargo.toml")).toBe(`${manifest("app")}\n[dependencies]\n${lines.join("")}`);
  expect(repo.sh("cargo generate-lockfile; git status --short")).toBe("");
});

test("tasks that each add a Python package run together and land, with the uv.lock that uv writes", async () => {
  const manifest = (name) =>
    `# A package.\n[project]\nname = "${name}"\nversion = "1.0.0"\nrequires-python = ">=3.9"\n`;
  const files = { "pyproject.toml": manifest("app") };
  for (const name of packages) files[`local/${name}/pyproject.toml`] = manifest(name);
  const env = { UV_OFFLINE: "1", UV_PYTHON: program("python3"), UV_PYTHON_DOWNLOADS: "never" };
  const repo = projectWith("uv", "uv lock --check", files, env);
  repo.sh("uv lock");
  repo.commit({});

  await addAll(repo, {
    claim: (name) => [`pyproject.toml#project.dependencies.${name.toUpperCase()},tool.uv.sources.${name}`],
    add: (name) => `uv add --no-sync --no-workspace ./local/${name}`,
    lockfile: "uv.lock",
  });
  const list = packages.map((name) => `    "${name}",\n`).join("");
  const sources = packages.map((name) => `${name} = { path = "local/${name}" }\n`).join("");
  expect(repo.read("pyproject.toml")).toBe(
    `${manifest("app")}dependencies = [\n${list}]\n\n[tool.uv.sources]\n${sources}`,
  );
  expect(repo.sh("rm uv.lock; uv lock; git status --short")).toBe("");
});

/** Publishes a module in a folder that Go reads as a proxy. It imports the modules in `needs`. */
function publish(repo, proxy, name, needs = []) {
  const [path, versions] = [`example.test/${name}`, join(proxy, "example.test", name, "@v")];
  const goMod = `module ${path}\n\ngo 1.22\n${needs.map((it) => `\nrequire example.test/${it} v1.0.0\n`).join("")}`;
  const source = `package ${name}\n${needs.map((it) => `import _ "example.test/${it}"\n`).join("")}`;
  writeFiles(versions, { list: "v1.0.0\n", "v1.0.0.info": '{"Version":"v1.0.0"}', "v1.0.0.mod": goMod });
  writeFiles(versions, { "source/go.mod": goMod, "source/lib.go": source });
  repo.sh(
    `git init -q; git add -A; git archive -o ../v1.0.0.zip --prefix=${path}@v1.0.0/ $(git write-tree)`,
    join(versions, "source"),
  );
}

test("tasks that each add a Go module run together and land, with their indirect modules and a tidy go.sum", async () => {
  const files = { "go.mod": "// An app.\nmodule example.test/app\n\ngo 1.22\n", "app.go": "package app\n" };
  const env = { GOSUMDB: "off", GOTOOLCHAIN: "local", GOFLAGS: "-modcacherw", CGO_ENABLED: "0" };
  const repo = projectWith("go", "go mod tidy -diff", files, env);
  const proxy = join(repo.sandbox, "proxy");
  repo.env.GOPROXY = `file://${proxy}`;
  const needs = { ant: ["soil"], bee: [], cat: ["milk"], dog: ["bone", "milk"], bone: [], milk: [], soil: [] };
  for (const [name, others] of Object.entries(needs)) publish(repo, proxy, name, others);

  await addAll(repo, {
    claim: (name) => [`go.mod#require.example.test/${name}`, `${name}.go`],
    add: (name) => `printf 'package app\\nimport _ "example.test/${name}"\\n' > ${name}.go; go mod tidy`,
    lockfile: "go.sum",
  });
  expect(repo.read("go.mod").startsWith(files["go.mod"])).toBe(true);
  expect(repo.read("go.mod").match(/\w+ v1.*/g)).toEqual([
    ...packages.map((name) => `${name} v1.0.0`),
    ...["bone", "milk", "soil"].map((name) => `${name} v1.0.0 // indirect`),
  ]);
  expect(repo.sh("go mod tidy; git status --short")).toBe("");
});
