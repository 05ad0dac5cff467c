import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import type { DetectedChecks } from "./check.js";
import { requiringTests } from "./ran-tests.js";

/** It has a `.gitignore` of its own, so an agent that runs the check adds nothing to its work. */
const folder = ".ambit-build";
const jobs = '-j "$(getconf _NPROCESSORS_ONLN)"';

/** The checks of a C or C++ project. Where it has several build systems, they build the same code. */
export async function detectNative(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  return (await cmake(files)) ?? (await meson(files)) ?? (await make(files));
}

async function codeOf(files: ProjectFiles, name: RegExp): Promise<string> {
  return (await textOfAll(files, name)).replace(/^[ \t]*#.*/gm, "");
}

async function cmake(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  const text = await codeOf(files, /^CMakeLists\.txt$/);
  if (!/\bproject\s*\(/i.test(text)) return undefined;
  // Many projects build their tests only on request.
  const options = [...text.matchAll(/option\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING))\s/gi)];
  const flags = [...new Set(options.map(([, name]) => ` -D${name}=ON`))].join("");
  const build = `mkdir -p ${folder} && echo '*' > ${folder}/.gitignore && cmake -S . -B ${folder}${flags} && cmake --build ${folder} ${jobs}`;
  const test = `cd ${folder} && ctest --no-tests=error --output-on-failure`;
  const hasTests = /\benable_testing\s*\(|\binclude\s*\(\s*CTest\b/i.test(text);
  return {
    ecosystem: "cmake",
    checks: { build: { command: build, tool: "cmake" }, test: hasTests ? { command: test, tool: "ctest" } : undefined },
  };
}

async function meson(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  const text = await codeOf(files, /^meson\.build$/);
  if (!/\bproject\s*\(/.test(text)) return undefined;
  const build = `{ [ -f ${folder}/build.ninja ] || meson setup ${folder}; } && meson compile -C ${folder}`;
  const test = requiringTests(`meson test -C ${folder} --print-errorlogs`, "^Ok: +[1-9]");
  const hasTests = /\btest\s*\(|\bsubdir\s*\([^)]*test/.test(text);
  return {
    ecosystem: "meson",
    checks: { build: { command: build, tool: "meson" }, test: hasTests ? { command: test, tool: "meson" } : undefined },
  };
}

async function make(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  // Make builds among the sources. With nothing ignored, an agent that ran the check would add that to its work.
  if (!files.names.includes(".gitignore")) return undefined;
  const text = await codeOf(files, /^(GNUm|M|m)akefile$/);
  // Any other Makefile is a list of chores, and its first target may do anything.
  if (!/\$[({](CC|CXX)[)}]|^(CC|CXX|CFLAGS|CXXFLAGS)\s*[:+?]?=/m.test(text)) return undefined;
  const doesSomething = (name: string) =>
    new RegExp(`^${name} *:(?!=)([ \\t]*\\S|\\s*\\n\\t(?!@?(echo|true)\\b))`, "m").test(text);
  const target = ["test", "check"].find(doesSomething);
  // Make does nothing for a target that has the name of a folder, unless it is told that the target is no file.
  const isPhony = new RegExp(`^\\.PHONY *:.*\\s${target}(\\s|$)`, "m").test(text);
  const test = target ? { command: `make ${isPhony ? "" : "-B "}${target}`, tool: "make" } : undefined;
  return { ecosystem: "make", checks: { build: { command: "make", tool: "make" }, test } };
}
