import { type ProjectFiles, textOfAll } from "../base/project-files.js";

/** A project with tests, and the command that installs what they need. */
interface Project<Runner> {
  install: string;
  runner: Runner;
}

export async function readComposerProject(files: ProjectFiles): Promise<Project<"pest" | "phpunit"> | undefined> {
  // Without its settings, neither runner knows where the tests are.
  if (!files.names.some((name) => /^phpunit(\.dist)?\.xml(\.dist)?$/.test(name))) return undefined;
  const manifest = await textOfAll(files, /^composer\.json$/);
  const requires = (name: string) => new RegExp(`"${name.replace("/", "\\\\?/")}"\\s*:`).test(manifest);
  if (!requires("pestphp/pest") && !requires("phpunit/phpunit")) return undefined;
  // Scripts and these plugins may write git hooks, which every worktree shares with the user's checkout.
  const plugins = /grumphp|captainhook/.test(manifest) ? " --no-plugins" : "";
  return {
    install: `composer install --no-interaction --no-progress --no-scripts${plugins}`,
    runner: requires("pestphp/pest") ? "pest" : "phpunit",
  };
}

export async function readBundlerProject(files: ProjectFiles): Promise<Project<"rspec" | "rake"> | undefined> {
  const has = (name: string) => files.names.includes(name);
  if (!has("Gemfile")) return undefined;
  const install = "bundle check || bundle install";
  if (has("spec") && /^[^#\n]*["']rspec(-core|-rails)?["']/m.test(await textOfAll(files, /^Gemfile$|\.gemspec$/)))
    return { install, runner: "rspec" };
  const hasTask = /^[^#\n]*(TestTask|load_tasks|\btask\W+test\b)/m.test(await textOfAll(files, /^Rakefile$/));
  return hasTask ? { install, runner: "rake" } : undefined;
}
