import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { quote } from "shlex";
import which from "which";
import { currentEnvironment } from "../../base/environment.js";
import { statOf } from "../../base/files.js";
import { describeExit, runLogged } from "../../base/spawn.js";
import { excerpt } from "../../checks/excerpt.js";
import { deniedBy } from "../../checks/permissions.js";
import { checkLog } from "../../checks/run.js";
import type { Context } from "../../context/context.js";
import { gitIn, updateSlot } from "../../context/slots.js";
import { privateCommit } from "../../git/objects.js";
import { lockfiles } from "../../scope/lockfiles.js";
import { copyInto, filesToCopy } from "../../workspace/copy.js";
import { withEnvironment } from "../../workspace/environment.js";
import { withSlot } from "../../workspace/pool.js";
import { checkOut, clean } from "../../workspace/worktree.js";
import { withPathsOf } from "./lockfile-text.js";

const timeoutMs = 10 * 60_000;

const npm: [string, string] = ["npm", "install --package-lock-only --ignore-scripts --no-audit --no-fund"];
const tidy = "go mod tidy";

/** Each command adds what the manifests require, and keeps already locked versions. */
const commands: Record<string, [tool: string, args: string]> = {
  "package-lock.json": npm,
  "npm-shrinkwrap.json": npm,
  "pnpm-lock.yaml": ["pnpm", "install --lockfile-only --no-frozen-lockfile --ignore-scripts"],
  "yarn.lock": ["yarn", "install --ignore-scripts --non-interactive"],
  "bun.lock": ["bun", "install --lockfile-only --ignore-scripts"],
  "bun.lockb": ["bun", "install --ignore-scripts"],
  "Cargo.lock": ["cargo", "update --workspace"],
  // `go mod tidy` alone could omit checksums that the merged go.mod needs.
  "go.sum": ["go", "mod download && go list -mod=mod -deps -test ./... > /dev/null"],
  "uv.lock": ["uv", "lock"],
  // Poetry 1 upgrades everything without this flag, and Poetry 2 rejects it.
  "poetry.lock": ["poetry", "lock $(poetry lock --help | grep -o -m1 -e --no-update)"],
  "Gemfile.lock": ["bundle", "lock"],
  "composer.lock": ["composer", "update --minimal-changes --no-install --no-scripts"],
};

/** go.sum only records checksums, and never chooses a version. */
export function isGoSum(path: string): boolean {
  return basename(path) === "go.sum";
}

export function isLockfile(path: string): boolean {
  return Object.hasOwn(lockfiles, basename(path));
}

/** Whether a path is a manifest that this lockfile may be generated from. */
export function isManifestOf(lockfile: string, path: string): boolean {
  const isManifest = [lockfiles[basename(lockfile)], "pnpm-workspace.yaml"].includes(basename(path));
  return isManifest && (dirname(lockfile) === "." || path.startsWith(`${dirname(lockfile)}/`));
}

export function lockTool(path: string): string {
  return commands[basename(path)]?.[0] as string;
}

export function lockCommand(path: string, content: string): string {
  const isBerry = basename(path) === "yarn.lock" && /^__metadata:/m.test(content);
  return isBerry
    ? "yarn install --mode update-lockfile --no-immutable"
    : (commands[basename(path)]?.join(" ") as string);
}

export function lockAdvice(path: string, command: string): string {
  return `Regenerate it with: ${dirname(path) === "." ? "" : `cd ${quote(dirname(path))} && `}${command}`;
}

/** Runs a lockfile's tool on a tree, in a clean worktree. Returns the new blob, or the reason for the failure. */
export async function regenerate(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  tree: string,
  parent: string,
  path: string,
  command: string,
): Promise<{ id: string } | { why: string }> {
  const tool = lockTool(path);
  const rule = deniedBy(command, ctx.settings.config.deny);
  if (rule) return { why: `The rule "${rule}" under [permissions] denies ${tool}.` };
  if (!which.sync(tool, { nothrow: true, path: currentEnvironment().PATH }))
    return { why: `${tool} is not installed.` };

  ctx.output.progress({ kind: "step", text: `Regenerating ${path}` });
  const commit = await privateCommit(ctx.repo.git, tree, [parent], "Lockfile");
  return withSlot(ctx, { kind: "check" }, commit, async (slot) => {
    // Packages that are installed in the worktree could end up in the lockfile.
    updateSlot(slot, { setup: undefined });
    await checkOut(slot, commit);
    await clean(slot, []);
    await copyInto(slot, await filesToCopy(ctx));
    const file = join(slot.path, path);
    const before = readFileSync(file);
    const inShell = (line: string) =>
      withEnvironment(ctx.repo, slot.path, parent, (env) =>
        runLogged(["/bin/sh", "-c", line], {
          cwd: dirname(file),
          env,
          log: checkLog(ctx.repo, "lockfile"),
          timeoutMs,
          signal: ctx.signal,
          beforeStart: async (process) => updateSlot(slot, { process }),
        }),
      );
    // Many projects check that go.sum is tidy. Only go.sum is used from this worktree, so go.mod is restored.
    const goMod = join(dirname(file), "go.mod");
    if (isGoSum(path) && statOf(goMod) && !deniedBy(tidy, ctx.settings.config.deny)) {
      const merged = readFileSync(goMod);
      await inShell(tidy);
      writeFileSync(goMod, merged);
    }
    const run = await inShell(command);
    ctx.signal.throwIfAborted();
    if (run.code !== 0)
      return { why: `${tool} ${run.timedOut ? "timed out" : describeExit(run)}:\n${excerpt(run.output)}\n` };
    if (!statOf(file)) return { why: `${tool} deleted it.` };
    const text = withPathsOf(before.toString("latin1"), readFileSync(file, "latin1"), {
      ran: dirname(file),
      checkout: join(ctx.repo.checkout, dirname(path)),
    });
    // Most tools write LF, even if the file had CRLF.
    const input = Buffer.from(before.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text, "latin1");
    return { id: await gitIn(slot).line(["hash-object", "-w", `--path=${path}`, "--stdin"], { input }) };
  });
}
