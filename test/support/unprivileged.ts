import { execFileSync, spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { cli, scratchRepo } from "./repo.js";

export const isRoot = process.getuid() === 0;
const user = isRoot ? { uid: 65534, gid: 65534 } : {};

/** Copies Ambit and Node to where the user can run them, if they lie in root's own folders. */
function reachable(sandbox: string): [string, string] {
  if (spawnSync(process.execPath, [cli, "--version"], { ...user, cwd: sandbox }).status === 0)
    return [process.execPath, cli];
  for (const part of ["package.json", "dist", "node_modules/@photostructure", "node_modules/node-gyp-build"])
    cpSync(join(dirname(cli), "..", part), join(sandbox, "package", part), { recursive: true });
  cpSync(process.execPath, join(sandbox, "bin", "node"));
  return [join(sandbox, "bin", "node"), join(sandbox, "package", "dist", "ambit.cjs")];
}

/** A scratch repository of a user whom permissions bind. They do not bind root, so root's tests act as `nobody`. */
export function unprivilegedRepo(files: Record<string, string>) {
  const repo = scratchRepo(files);
  const { sandbox, root, env } = repo;
  if (isRoot) execFileSync("chown", ["-R", "65534:65534", sandbox]);
  const [node, script] = reachable(sandbox);
  repo.write({ "bin/ambit": `#!/bin/sh\nexec '${node}' '${script}' "$@"\n` }, sandbox);
  onTestFinished(() => void execFileSync("chmod", ["-R", "u+rwX", sandbox]));
  const options = { ...user, cwd: root, env, encoding: "utf8" } as const;
  const ambit = (...args: string[]) => {
    const { status, stdout } = spawnSync(node, [script, "--json", ...args], options);
    return { ...JSON.parse(stdout), code: status };
  };
  return {
    root,
    sandbox,
    ambit,
    sh: (text: string) => execFileSync("sh", ["-ec", text], { ...options, stdio: "pipe" }).trimEnd(),
    run: (paths: string[], text: string) =>
      ambit("run", "Edit", ...paths.flatMap((path) => ["-w", path]), "--", "sh", "-ec", text),
  };
}
