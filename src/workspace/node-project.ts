import * as z from "zod/mini";
import type { ProjectFiles } from "../base/project-files.js";

const lockfiles = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};

type Manager = keyof typeof lockfiles;

export const nodeLockfiles = Object.values(lockfiles).flat();

const table = z.catch(z.record(z.string(), z.unknown()), {});

const manifestSchema = z.object({
  packageManager: z.catch(z.string(), ""),
  scripts: z.catch(z.record(z.string(), z.catch(z.string(), "")), {}),
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  peerDependencies: table,
  workspaces: z.optional(z.unknown()),
  mocha: table,
});

export interface NodeProject {
  manager: Manager;
  /** Whether the manager's own lockfile is tracked. */
  locked: boolean;
  /** False if package.json cannot be parsed. The manifest is then empty, and the package manager reports the error. */
  readable: boolean;
  manifest: z.infer<typeof manifestSchema>;
  dependencies: string[];
}

/** Reads the facts about a package.json that both the set-up and the checks use. */
export async function readNodeProject(files: ProjectFiles): Promise<NodeProject | undefined> {
  if (!files.names.includes("package.json")) return undefined;
  const parsed = parseManifest((await files.text("package.json")) ?? "");
  const manifest = parsed ?? manifestSchema.parse({});
  const managers = Object.keys(lockfiles) as Manager[];
  const isLocked = (manager: Manager) => lockfiles[manager].some((name) => files.names.includes(name));
  const manager =
    managers.find((each) => manifest.packageManager.split("@")[0] === each) ??
    managers.find(isLocked) ??
    (files.names.includes("pnpm-workspace.yaml") ? "pnpm" : "npm");
  const { dependencies, devDependencies, optionalDependencies, peerDependencies } = manifest;
  return {
    manager,
    locked: isLocked(manager),
    readable: parsed !== undefined,
    manifest,
    dependencies: Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies }),
  };
}

function parseManifest(text: string): NodeProject["manifest"] | undefined {
  try {
    return manifestSchema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
