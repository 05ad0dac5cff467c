import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";

/** Checks a commit out afresh, and runs the `run` steps of a workflow's job on it. */
export async function runJob(url: string, commit: string, { steps }, env) {
  const folder = mkdtempSync(join(tmpdir(), "ambit-ci-"));
  const checkout = 'exec 2>&1; git init -q .; git fetch -q --depth 1 "$1" "$2"; git checkout -q "$2"';
  const script = [checkout, ...steps.flatMap(({ run }) => run ?? [])].join("\n");
  const child = spawn("sh", ["-ec", script, "sh", url, commit], {
    cwd: folder,
    env: { ...env, GITHUB_SHA: commit },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [log, [code]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  await rm(folder, { recursive: true, force: true });
  return { passed: code === 0, log };
}
