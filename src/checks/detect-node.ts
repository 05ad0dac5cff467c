import type { ProjectFiles } from "../base/project-files.js";
import { type NodeProject, readNodeProject } from "../workspace/node-project.js";
import { type Finding, reportVariable } from "./check.js";
import { reportArguments } from "./runner-reports.js";

const placeholder = /^echo\s+["']?(Error: )?no tests? specified["']?\s*(&&\s*exit \d)?$/i;

/** Watchers that go on even with CI=true. */
const watcher =
  /--watch(All)?(=true)?(?![\w=-])|\bnodemon\b|\bvitest (watch|dev)\b|\b(tsc|mocha|vitest|rollup|webpack)\b[^&|;]* -w\b/;

export async function detectNode(files: ProjectFiles): Promise<Finding | undefined> {
  const project = await readNodeProject(files);
  if (!project) return undefined;
  const { manager } = project;
  // The tool is the package manager, so that a script whose dependencies are missing fails.
  const run = (script?: string) => (script ? { command: `${manager} run ${script}`, tool: manager } : undefined);
  if (!project.readable) return { ecosystem: manager, checks: { test: run("test") } };

  const build = firstUsable(project, ["build"]);
  const lint = firstUsable(project, ["lint"]);
  const test = firstUsable(project, ["test", "test:ci", "test:run"]);
  const typecheck = firstUsable(project, ["typecheck", "type-check", "check-types"]);
  const compiled = build !== undefined && /\btsc\b/.test(withCalledScripts(project, build));
  return {
    ecosystem: manager,
    checks: {
      build: run(build),
      typecheck: run(typecheck) ?? (compiled ? undefined : await tsc(project, files)),
      lint: run(lint),
      test: test ? await testCheck(project, test, files) : undefined,
    },
  };
}

function firstUsable(project: NodeProject, names: string[]): string | undefined {
  return names.find((name) => {
    const script = project.manifest.scripts[name]?.trim();
    return script && !placeholder.test(script) && !watcher.test(withCalledScripts(project, name));
  });
}

/** The text of a script, its hooks and the scripts that it runs by name. */
function withCalledScripts({ manifest: { scripts } }: NodeProject, name: string): string {
  const reached = new Set([name]);
  for (const each of reached) {
    const calls = (scripts[each] ?? "").matchAll(/\b(?:npm|pnpm|yarn|bun)\s+(?:run\s+)?([\w:.-]+)/g);
    for (const next of [`pre${each}`, `post${each}`, ...Array.from(calls, (call) => call[1] ?? "")]) {
      if (Object.hasOwn(scripts, next)) reached.add(next);
    }
  }
  return Array.from(reached, (each) => scripts[each]).join(" ; ");
}

async function tsc({ manager, dependencies }: NodeProject, files: ProjectFiles) {
  if (!files.names.includes("tsconfig.json") || !dependencies.includes("typescript")) return undefined;
  // A config that only refers to others has no files of its own, and passes `--noEmit` whatever they hold.
  const refers = /^[^/\n]*"references"\s*:\s*\[\s*[^\s\]]/m.test((await files.text("tsconfig.json")) ?? "");
  // Yarn may have no node_modules/.bin, and Bun no Node to run what is in it.
  const launcher = manager === "yarn" || manager === "bun" ? `${manager} run ` : "";
  return { command: `${launcher}tsc ${refers ? "--build" : "--noEmit"}`, tool: manager };
}

async function testCheck(project: NodeProject, script: string, files: ProjectFiles) {
  const { manager: tool } = project;
  const command = `${tool} run ${script}`;
  const asked = await reportArguments(project, script, files);
  if (!asked) return { command, tool };
  // Only npm needs the separator, and pnpm would hand it on to the runner.
  const reporting =
    "nodeOptions" in asked
      ? `NODE_OPTIONS="$NODE_OPTIONS ${asked.nodeOptions}" ${command}`
      : `${command}${tool === "npm" ? " --" : ""} ${asked.append}`;
  return { command: reporting, tool, report: reportVariable };
}
