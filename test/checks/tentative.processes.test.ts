import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../support/repo.js";

/** A Ruby project with a stand-in for `bundle`, whose tests print the file `summary`. */
function rubyProject(summary: string, bundle = '[ "$1" != exec ] || cat summary') {
  const repo = scratchRepo({ Gemfile: "", Rakefile: "Rake::TestTask.new\n", summary });
  const bin = join(repo.env.CUES, "bin");
  repo.write({ bundle: `#!/bin/sh\n${bundle}\n` }, bin);
  chmodSync(join(bin, "bundle"), 0o755);
  repo.env.PATH = [bin, repo.env.PATH].join(delimiter);
  return repo;
}

test("a detected check passes only if tests ran", async () => {
  const repo = rubyProject("2 runs, 2 assertions\n");
  const good = await repo.run("Add", ["-w", "a.rb"], "echo 1 > a.rb").done;
  expect(good).toMatchObject({ code: 0, checks: [{ name: "test", status: "passed" }] });
  const empty = await repo.run("Drop", ["-w", "summary"], "echo '0 runs, 0 assertions' > summary").done;
  expect(empty.checks).toMatchObject([{ status: "failed", output: expect.stringContaining("No test ran.") }]);
  expect(repo.read("summary")).toContain("2 runs");
});

test("where the detected install cannot work, work lands and its check is named as not run", async () => {
  const repo = rubyProject("", "echo 'libpq is missing'; exit 5");
  const result = await repo.run("Add", ["-w", "a.rb"], "echo 1 > a.rb").done;
  expect(result).toMatchObject({ code: 0, checked: false, checks: [{ name: "test", status: "not-run" }] });
});
