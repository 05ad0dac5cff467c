// Checks that each folder of src/ imports only from the rows below its own. It also checks that only
// one folder asks which system this is. `npm run lint` runs it.

import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { parseSync } from "oxc-parser";

const layers = [
  ["cli"],
  ["mcp", "server", "hook", "index.ts"],
  ["api"],
  ["app/inbox"],
  ["app/admin", "app/queries"],
  ["app/plans", "app/talk"],
  ["app/background"],
  ["app/retarget", "app/run"],
  ["app/conversation"],
  ["app/resolve"],
  ["app/pulls", "app/sync"],
  ["app/proposals"],
  ["app/cards", "app/guard"],
  ["app/claims", "app/commits"],
  ["app/tasks"],
  ["landing"],
  ["conflicts/verify"],
  ["conflicts/worktree"],
  ["conflicts/rules"],
  ["agents", "checks"],
  ["forge"],
  ["workspace"],
  ["context"],
  ["store", "git", "symbols"],
  ["model", "config"],
  ["scope"],
  ["base"],
];

/** The one file of src/ that web/ may import. */
const forWeb = "src/api/page-types.ts";

const platformFolder = "src/base/platform/";

/** Ways to ask which system or machine this is, or to use what only one system has. */
const systemQuestions = [
  /\bprocess(\.platform\b|\[["']platform)/,
  /\{[^{}]*\bplatform\b[^{}]*\} (= process\b|from "(node:)?process")/,
  /\b(platform|type|release|version|machine|hostname|uptime)\b[^{}]*\} from "(node:)?os"/,
  /(import (\* as )?\w+ from |import\(|require\()"(node:)?os"/,
  /["'`]\/(proc|sys)\/|\/etc\/machine-id/,
  /[([]"(\/\w+)*\/?(ps|pgrep|lsof|sysctl|ioreg|uname|osascript|notify-send)", /,
  /platform\/(linux|macos)\.js"/,
];

function layerOf(file) {
  for (const [row, folders] of layers.entries()) {
    const folder = folders.find((name) => `${file}/`.startsWith(`src/${name}/`));
    if (folder) return { row, folder };
  }
}

/** The project's own files that a file imports. Types and `import()` count too. */
function importsOf(file) {
  const text = readFileSync(file, "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...[...staticImports, ...staticExports.flatMap(({ entries }) => entries)].map((it) => it.moduleRequest?.value),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ]
    .filter((path) => path?.startsWith(".") && !path.endsWith("/package.json"))
    .map((path) => posix.join(posix.dirname(file), path).replace(/\.js$/, ".ts"));
}

function sourcesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => posix.join(folder, path));
}

const problems = new Set();
for (const file of sourcesIn("src")) {
  const own = layerOf(file);
  if (!own) problems.add(`${file} is in no layer. Add its folder to scripts/layers.mjs.`);
  const text = file.startsWith(platformFolder) ? "" : readFileSync(file, "utf8");
  for (const found of systemQuestions.flatMap((question) => question.exec(text)?.[0] ?? []))
    problems.add(`${file} has ${found}, but only ${platformFolder} may ask which system this is.`);
  for (const imported of own ? importsOf(file) : []) {
    const other = layerOf(imported);
    if (other?.folder !== own.folder && !(other?.row > own.row))
      problems.add(`${file} imports ${imported}, but ${own.folder} may import only from the layers below it.`);
  }
}
for (const file of sourcesIn("web")) {
  for (const imported of importsOf(file)) {
    if (imported.startsWith("src/") && imported !== forWeb)
      problems.add(`${file} imports ${imported}, but web may import only ${forWeb}.`);
  }
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;
