import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Tests run the command as users do, so it must be built from the source as it is now. */
export default function build({ provide }) {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
  const codeCache = mkdtempSync(join(tmpdir(), "ambit-code-cache-"));
  provide("codeCache", codeCache);
  return () => rmSync(codeCache, { recursive: true, force: true, maxRetries: 3 });
}
