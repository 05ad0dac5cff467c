import { expect, test } from "vitest";
import { detectChecks } from "../../src/checks/detect.js";
import { detectSetup } from "../../src/workspace/detect-setup.js";
import { project } from "./project.js";

type Files = Parameters<typeof project>[0];

const composer = (name: string) => ({ "composer.json": { "require-dev": { [name]: "*" } }, "phpunit.xml.dist": "" });
const make = (rules: string) => ({ ".gitignore": "*.o\n", Makefile: `app: a.o\n\t$(CC) -o app a.o\n${rules}` });

// biome-ignore format: one case reads best on one line
test.each<[string, Files, Record<string, string>]>([
  ["CMake", { "CMakeLists.txt": "project(a)\n# enable_testing()\n" }, { build: "cmake --build" }],
  ["CMake with tests on request", { "CMakeLists.txt": 'project(a)\noption(A_BUILD_TESTS "" OFF)\ninclude(CTest)\n', ...make("") }, { build: "-DA_BUILD_TESTS=ON", test: "ctest --no-tests=error" }],
  ["Meson", { "meson.build": "project('a', 'c')\nsubdir('tests')\n" }, { build: "meson compile", test: "meson test" }],
  ["Make", make(".PHONY: all check\ncheck: app\n\t./app\n"), { build: "make", test: "make check" }],
  ["Make, where a folder may have the target's name", make("test:\n\t./app\n"), { build: "make", test: "make -B test" }],
  ["Make with an empty test target", make("test:\n\t@echo none\ncheck:\n\nclean:\n"), { build: "make" }],
  ["a Makefile of chores", { ".gitignore": "", Makefile: "deploy:\n\t./deploy\ntest:\n\t./test\n" }, {}],
  ["a Makefile beside Go", { "go.mod": "", ...make("") }, { build: "go build", lint: "go vet", test: "go test" }],
  ["PHPUnit", composer("phpunit/phpunit"), { test: "vendor/bin/phpunit --do" }],
  ["Pest", composer("pestphp/pest"), { test: "vendor/bin/pest --do" }],
  ["Composer with no runner", composer("psr/log"), {}],
  ["RSpec", { Gemfile: "gemspec\n", "a.gemspec": "s.add_development_dependency 'rspec'\n", spec: "" }, { test: "bundle exec rspec" }],
  ["Rake", { Gemfile: "", Rakefile: "Rake::TestTask.new\n" }, { test: "bundle exec rake test" }],
  ["a Rakefile with no test task", { Gemfile: "", Rakefile: "task :deploy\n", test: "" }, {}],
  ["Composer beside npm", { "package.json": { scripts: { test: "jest" } }, ...composer("phpunit/phpunit") }, { test: "npm run test", "test-composer": "phpunit" }],
])("detects the checks of %s", async (_, files, parts) => {
  const found = (await detectChecks(project(files))).map(({ name, command }) => [name, command]);
  expect(found).toEqual(Object.entries(parts).map(([name, part]) => [name, expect.stringContaining(part)]));
});

test("Composer and Bundler install only for a project with tests", async () => {
  const tools = async (files: Files) => (await detectSetup(project(files))).map(({ tool }) => tool);
  expect(await tools({ ...composer("phpunit/phpunit"), Gemfile: 'gem "rspec"\n', spec: "" })).toEqual([
    "composer",
    "bundle",
  ]);
  expect(await tools({ ...composer("psr/log"), Gemfile: 'gem "cocoapods"\n' })).toEqual([]);
});
