import { execFileSync } from "node:child_process";

/** Tests run the command as users do, so it must be built from the source as it is now. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
