import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { scratchRepo } from "../../support/repo.js";
import { agentSetup } from "./agent-setup.js";
import { mockModel } from "./mock-model.js";

const files = {
  "a.txt": "one\ntwo\n",
  "docs/guide.txt": "guide\n",
  "ambit.toml": `[checks]\ntest = "if grep -q broken a.txt; then echo 'a.txt must be whole'; exit 1; fi"\n`,
};

/** Scratch repositories lie in /tmp, where Codex would otherwise write as it pleases. It keeps TMPDIR. */
export const codexAsAtHome = ["-c", "sandbox_workspace_write.exclude_slash_tmp=true"];

/** A repository with a check, whose user has one real CLI, logged in to a mock model. */
export async function projectWith(name, script) {
  const repo = scratchRepo(files);
  repo.env.TMPDIR = join(repo.sandbox, "tmp");
  mkdirSync(repo.env.TMPDIR);
  const mock = await mockModel(script);
  const args = name === "codex" ? ["--", ...codexAsAtHome] : [];
  const run = (intent, ...flags) => repo.ambit("run", intent, "--agent", name, ...flags, ...args);
  return { repo, mock, run, ...agentSetup(name, repo, mock) };
}
