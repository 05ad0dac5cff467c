// Builds dist/ after `npm ci`, before `npm pack`, and during an install from a git URL.
//
// For `npm install -g <git URL>`, npm runs an inner install in a temporary clone, and that install wrongly inherits
// global mode (npm/cli#8440). The two functions below undo the effects. `bundleDependencies` in package.json belongs
// to the same repair: without it the runtime dependencies are lost. `.ci/installs` tests all three.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));

installBuildTools();
run(process.execPath, [join(root, "scripts/build.mjs")]);
dropLinkToClone();

/** In global mode no devDependencies arrive. */
function installBuildTools() {
  if (["esbuild", "typescript"].every((tool) => existsSync(join(root, "node_modules", tool)))) return;
  run("npm", ["ci", "--global=false", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}

/** The inner install replaces the package's folder with a link to the clone, which npm is about to delete. */
function dropLinkToClone() {
  const { npm_config_global: global, npm_config_global_prefix: prefix } = process.env;
  // The folder's name tells this apart from `npm link`, whose link must stay.
  if (global !== "true" || !prefix || !basename(root).startsWith("git-clone")) return;
  const { name } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const folder = join(prefix, "lib/node_modules", name);
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== root) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

function run(command, args) {
  // Output goes to stderr, since `npm pack` prints its result on stdout.
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}
