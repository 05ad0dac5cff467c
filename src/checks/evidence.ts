// A pass is reused only if the check would be given the same again.

import { createHash } from "node:crypto";
import which from "which";
import { invocationsOf } from "../base/command-line.js";
import type { Context } from "../context/context.js";
import type { Repo } from "../context/repo.js";
import type { Settings } from "../context/settings.js";
import type { Commit } from "../git/objects.js";
import type { Events } from "../model/events.js";
import type { FailedTree } from "../model/evidence.js";
import type { Copies } from "../workspace/copy.js";
import { sharedEnvironment } from "../workspace/environment.js";
import { platform } from "../workspace/reuse/setup-key.js";
import type { Check } from "./check.js";
import { hasFailed, hasPassed, leftToForge, type Run } from "./run.js";

export interface Given {
  at: Commit;
  /** `AMBIT_BASE`. */
  base: string;
  checks: Check[];
  copies: Copies;
}

/** Variables that tell of the terminal, the login or the agent CLI that Ambit was called from, or that Ambit replaces. */
const ofTheCaller =
  /^(_|_.*|PATH|PWD|SHLVL|PORT|CI|PS\d|LINES|COLUMNS|(COLOR)?TERM.*|(NO|FORCE)_COLOR|.*PAGER|EDITOR|VISUAL|DISPLAY|WINDOWID|STY|CLAUDECODE|COREPACK_ENABLE_AUTO_PIN|NoDefaultCurrentDirectoryInExePath|AGENT|(AMBIT|GIT|SSH|XDG_SESSION|DBUS|TMUX|ITERM|KITTY|WEZTERM|VSCODE|GPG|CLAUDE|CODEX|GEMINI_CLI|OPENCODE|OTEL)(_.*)?)$/;

function hash(facts: unknown): string {
  return createHash("sha256").update(JSON.stringify(facts)).digest("hex");
}

function upTo(checks: Check[], check: Check): Check[] {
  return checks.slice(0, checks.indexOf(check) + 1);
}

/** Checks share a worktree, so the key includes the checks that ran earlier. A status belongs to a commit. */
export function evidenceKey(settings: Settings, { at, checks, copies }: Omit<Given, "base">, check: Check): string {
  if (check.forge) return hash([at.commit, check.forge]);
  const commands = upTo(checks, check).map(({ command, report }) => [command, report]);
  return hash([at.tree, commands, settings.config.setup?.command ?? null, copies.fingerprint, platform]);
}

/** The rest of what a check is given: its base, its variables, and the programs that its PATH leads to. */
function circumstances(repo: Repo, { base, checks }: Given, check: Check): string {
  const env = sharedEnvironment(repo);
  const commands = upTo(checks, check).map(({ command }) => command);
  const isRead = (name: string) =>
    commands.some((command) => command.includes(name)) && !/^(_|PWD|PATH|PORT|CI|AMBIT_(BASE|SLOT))$/.test(name);
  const variables = Object.entries(env).filter(([name]) => !ofTheCaller.test(name) || isRead(name));
  const programs = commands.flatMap(invocationsOf).map(([program = ""]) => program);
  // An agent's PATH begins with Ambit's own wrappers of these two.
  const tools = ["node", "python3", ...programs].filter(
    (name) => /^\w[\w.-]*$/.test(name) && !/^(git|ambit)$/.test(name),
  );
  return hash([base, variables.sort(), tools.map((name) => which.sync(name, { nothrow: true, path: env.PATH }))]);
}

export function evidenceOf(
  { repo, settings }: Context<"repo" | "settings">,
  given: Given,
  { check, result, facts }: Run,
): Events["check.finished"] {
  const key = evidenceKey(settings, given, check);
  return { key, tree: given.at.tree, result, facts: { ...facts, given: circumstances(repo, given, check) } };
}

/**
 * Returns earlier passes only if all these checks have one, because a check may need what an earlier one built. A
 * baseline's pass can only count against a candidate, so it is taken from any circumstances.
 */
export async function earlierPasses(
  { repo, settings }: Context<"repo" | "settings">,
  given: Given & { isBaseline?: boolean },
): Promise<Run[] | undefined> {
  const runs: Run[] = [];
  for (const check of given.checks) {
    // The forge is asked each time, because a job may have been run again there.
    if (check.stagedFor) return undefined;
    if (check.forge) {
      runs.push(leftToForge(check));
      continue;
    }
    const evidence = await repo.store.get("evidence", evidenceKey(settings, given, check));
    if (!evidence || !hasPassed(evidence) || (evidence.durationMs ?? 0) > (check.timeoutMs ?? Infinity))
      return undefined;
    const { facts, ...result } = evidence;
    if (!given.isBaseline && facts?.given !== circumstances(repo, given, check)) return undefined;
    runs.push({ check, facts, result: { ...result, name: check.name, reused: true } });
  }
  return runs;
}

/**
 * Whether this is the tree that failed, with the same commands and `copy` files, and the check has not passed on it since.
 * A failed set-up never counts, because its cause is often the network.
 */
export async function isSameFailure(
  { repo, settings }: Context<"repo" | "settings">,
  given: Given,
  { tree, checks }: FailedTree,
): Promise<boolean> {
  const name = checks.find(hasFailed)?.name;
  const check = given.checks.find((it) => it.name === name);
  if (!check || tree !== given.at.tree) return false;
  const evidence = await repo.store.get("evidence", evidenceKey(settings, given, check));
  return evidence !== undefined && hasFailed(evidence);
}
