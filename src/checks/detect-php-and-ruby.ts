import type { ProjectFiles } from "../base/project-files.js";
import { readBundlerProject, readComposerProject } from "../workspace/php-and-ruby.js";
import { type DetectedChecks, reportVariable } from "./check.js";
import { requiringReport, requiringTests } from "./ran-tests.js";

// The detected set-up goes on after these installs fail, so each check installs what is still missing.

export async function detectComposer(files: ProjectFiles, hasSetup: boolean): Promise<DetectedChecks | undefined> {
  const project = await readComposerProject(files);
  if (!project) return undefined;
  const program = `vendor/bin/${project.runner}`;
  const install = hasSetup ? `[ -f ${program} ] || ${project.install} || exit; ` : "";
  const command = install + requiringReport(`${program} --do-not-cache-result --log-junit "${reportVariable}"`);
  return {
    ecosystem: "composer",
    checks: { test: { command, tool: hasSetup ? "composer" : "php", report: reportVariable } },
  };
}

export async function detectBundler(files: ProjectFiles, hasSetup: boolean): Promise<DetectedChecks | undefined> {
  const project = await readBundlerProject(files);
  if (!project) return undefined;
  const install = hasSetup ? `${project.install} || exit; ` : "";
  const run = project.runner === "rspec" ? "bundle exec rspec" : "bundle exec rake test";
  const command = install + requiringTests(run, "[1-9][0-9]* (example|run|test)s?,");
  return { ecosystem: "bundler", checks: { test: { command, tool: "bundle" } } };
}
