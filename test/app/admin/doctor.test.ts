import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

test("doctor says which CLIs are installed and whether there is a sandbox, and neither lack is a problem", async () => {
  const repo = scratchRepo();
  repo.write({ codex: "#!/bin/sh\nexit 1\n" }, repo.cues);
  symlinkSync(repo.sh("command -v git"), join(repo.cues, "git"));
  const { code, findings } = await repo.start(["doctor"], { env: { PATH: repo.cues } }).done;
  const detailOf = (name) => findings.find((finding) => finding.name === name && finding.status === "ok").detail;
  expect(code).toBe(0);
  expect(detailOf("agent CLIs")).toContain(`claude: not installed\ncodex: ${join(repo.cues, "codex")}\n`);
  expect(detailOf("sandbox")).toMatch(/^Optional.*is not available/s);
});
