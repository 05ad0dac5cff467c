import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installScript } from "../../../src/agents/workflow-install.js";
import { scratchRepo } from "../../support/repo.js";

test("the workflow's install step takes the pinned commit or tarball, and nothing else", () => {
  const repo = scratchRepo({ version: "pinned" });
  const pinned = repo.tip();
  repo.commit({ version: "later" });
  // In place of npm: it prints what it would have installed.
  repo.write(
    { "bin/npm": '#!/bin/sh\n[ "$1" = ci ] || cat version ambit.tgz 2>/dev/null; exit 0\n', "a.tgz": "packed" },
    repo.sandbox,
  );
  const install = (source) => {
    const env = { ...repo.env, AMBIT_SOURCE: source, RUNNER_TEMP: mkdtempSync(join(repo.sandbox, "runner-")) };
    const { status, stdout } = spawnSync("bash", ["-e", "-c", installScript], { env, encoding: "utf8" });
    return status === 0 ? stdout.split("\n").at(-1) : /pinned|later|packed/.test(stdout) ? stdout : "refused";
  };
  const sum = (text) => createHash("sha256").update(text).digest("hex");

  expect(install(`git+file://${repo.root}#${pinned}`)).toBe("pinned");
  expect(install(`file://${repo.sandbox}/a.tgz#sha256=${sum("packed")}`)).toBe("packed");
  const unknown = "a".repeat(40);
  repo.git("tag", unknown);
  for (const pin of ["", "#main", `#${pinned.slice(0, 12)}`, `#${unknown}`])
    expect(install(`file://${repo.root}${pin}`)).toBe("refused");
  expect(install(`file://${repo.sandbox}/a.tgz#sha256=${sum("other")}`)).toBe("refused");
  expect(install("")).toBe("refused");
});
