import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** A program that `.ci/services` installs. */
export function service(name: string): string {
  const { AMBIT_TEST_SERVICES, XDG_CACHE_HOME } = process.env;
  const folder = AMBIT_TEST_SERVICES || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "ambit-test-services");
  const program = join(folder, "bin", name);
  if (!existsSync(program)) throw new Error(`${program} is missing. Run .ci/services first.`);
  return program;
}
