import type { ProjectFiles } from "../base/project-files.js";
import { type NodeProject, readNodeProject } from "../workspace/node-project.js";
import { type DetectedChecks, reportVariable } from "./check.js";
import { reportArguments } from "./runner-reports.js";

const placeholder = /^echo\s+["']?(Error: )?no tests? specified["']?\s*(&&\s*exit \d)?$/i;

/** Watch modes that keep running even with CI=true. */
const watcher =
  /--watch(All)?(=true)?(?![\w=-])|\bnodemon\b|\bvitest (watch|dev)\b|\b(tsc|mocha|vitest|rollup|webpack)\b[^&|;]* -w\b/;

export async function detectNode(files: ProjectFiles): Promise<DetectedChecks | undefined> {
  const project = await readNodeProject(files);
  if (!project) return undefined;
  const { manager } = project;
  // The required tool is the package manager, so that a script with missing dependencies fails and is not skipped.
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
  // A config that only references other configs has no files of its own, so `--noEmit` would always pass.
  const hasReferences = /^[^/\n]*"references"\s*:\s*\[\s*[^\s\]]/m.test((await files.text("tsconfig.json")) ?? "");
  // Yarn may have no node_modules/.bin, and a Bun user may have no Node to run the programs in it.
  const launcher = manager === "yarn" || manager === "bun" ? `${manager} run ` : "";
  return { command: `${launcher}tsc ${hasReferences ? "--build" : "--noEmit"}`, tool: manager };
}

async function testCheck(project: NodeProject, script: string, files: ProjectFiles) {
  const { manager: tool } = project;
  const command = `${tool} run ${script}`;
  const reportArgs = await reportArguments(project, script, files);
  if (!reportArgs) return { command, tool };
  // Only npm needs the `--` separator. pnpm would pass it on to the test runner.
  const reporting =
    "nodeOptions" in reportArgs
      ? `NODE_OPTIONS="$NODE_OPTIONS ${reportArgs.nodeOptions}" ${command}`
      : `${command}${tool === "npm" ? " --" : ""} ${reportArgs.append}`;
  return { command: reporting, tool, report: reportVariable };
}
