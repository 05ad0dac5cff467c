import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** A file that `.ci/services` installs. */
export function installed(...path: string[]): string {
  const { AMBIT_TEST_SERVICES, XDG_CACHE_HOME } = process.env;
  const folder = AMBIT_TEST_SERVICES || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "ambit-test-services");
  const file = join(folder, ...path);
  if (!existsSync(file)) throw new Error(`${file} is missing. Run .ci/services first.`);
  return file;
}

export const service = (name: string) => installed("bin", name);
