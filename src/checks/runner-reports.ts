import { type ProjectFiles, textOfAll } from "../base/project-files.js";
import type { NodeProject } from "../workspace/node-project.js";
import { reportVariable } from "./check.js";

const file = `"${reportVariable}"`;

/**
 * How to get JUnit XML from a package.json test script. A report can excuse a non-zero exit, so no report is requested
 * if the run could fail or stop early for a reason that the report does not show.
 */
export async function reportArguments(
  { manifest }: NodeProject,
  name: string,
  files: ProjectFiles,
): Promise<{ append: string } | { nodeOptions: string } | undefined> {
  if (manifest.scripts[`pre${name}`] || manifest.scripts[`post${name}`]) return undefined;
  const script = (manifest.scripts[name] ?? "").trim();
  if (/[;&|<>`#\n]|\$\(|\s--(\s|$)|NODE_OPTIONS/.test(script)) return undefined;
  const invocation = script.replace(/^(cross-env\s+)?(\w+=[^\s"']*\s+)*/, "");
  const runner = invocation.split(/\s/)[0];
  // A config file in another location is not read here, so its settings are unknown.
  if (/bail|coverage|\s(--config|--opts|--package|--root)\b/.test(invocation)) return undefined;

  if (runner === "vitest") {
    const config = await textOfAll(files, /^vite(st)?\.(config|workspace)\./);
    if (/\s(-c|-r|bench)\b|outputFile|junit/.test(invocation) || /\bbail\b|thresholds|junit/.test(config))
      return undefined;
    return { append: `--reporter=default --reporter=junit --outputFile.junit=${file}` };
  }
  if (runner === "mocha") {
    const config = JSON.stringify(manifest.mocha) + (await textOfAll(files, /^\.mocharc\./));
    if (/\s-b\b/.test(invocation) || /\bbail\b/.test(config)) return undefined;
    // Mocha accepts only one reporter, so failure details come from the report and not from the console.
    return { append: `--reporter xunit --reporter-option output=${file}` };
  }
  if (
    runner === "node" &&
    /\s--test(\s|$)/.test(invocation) &&
    !/--test-reporter/.test(invocation) &&
    hasJunitReporter()
  ) {
    // Use NODE_OPTIONS, because Node treats every argument after a file name as another file name.
    const toConsole = "--test-reporter=spec --test-reporter-destination=stdout";
    return { nodeOptions: `${toConsole} --test-reporter=junit --test-reporter-destination=\\"${reportVariable}\\"` };
  }
  // `bun test` can write a report, but omits a test file that fails to load.
  return undefined;
}

function hasJunitReporter(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major > 20 || (major === 20 && minor >= 8);
}
