import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shlex";
import { readText } from "../../base/files.js";
import type { Context } from "../../context/context.js";
import { gitIn, type Slot } from "../../context/slots.js";
import { configuredHooksOff, withSettings } from "../../git/hooks.js";
import { rereadHooks, unfinishedOperation } from "../../git/repository.js";

// Prevents a resolver from changing git's state. A hook rejects every change to a ref of this repository, no transport
// is allowed, and git's trace shows afterwards what was tried. This protects against mistakes. Only the sandbox
// protects against an agent that tries to bypass it.

/** Variables that are hidden from a resolver, in addition to those that are hidden from every agent. */
const credentials = /^((FORGEJO|GITLAB|GL|CI_JOB)_TOKEN|SSH_AUTH_SOCK|(GIT|SSH)_ASKPASS|GIT_SSH(_COMMAND)?)$/;

const forbidden = [
  "commit",
  "merge",
  "rebase",
  "reset",
  "stash",
  "switch",
  "cherry-pick",
  "revert",
  "am",
  "pull",
  "push",
  "send-pack",
];

interface TraceEvent {
  event: string;
  sid: string;
  name?: string;
  argv?: string[];
  worktree?: string;
}

function eventsOf(trace: string): TraceEvent[] {
  return trace.split("\n").flatMap((line) => {
    try {
      return /"event":"(start|cmd_name|cmd_mode|def_repo)"/.test(line) ? [JSON.parse(line)] : [];
    } catch {
      return []; // A killed git process may leave an incomplete line.
    }
  });
}

/** Returns the forbidden commands that ran in these worktrees. An agent's own test repositories are ignored. */
export function forbiddenIn(trace: string, worktrees: string[]): string[] {
  const byProcess = new Map<string, TraceEvent[]>();
  for (const event of eventsOf(trace)) byProcess.set(event.sid, [...(byProcess.get(event.sid) ?? []), event]);
  return [...byProcess.values()].flatMap((events) => {
    const of = (kind: string) => events.find(({ event }) => event === kind);
    const [name = "", argv = []] = [of("cmd_name")?.name, of("start")?.argv];
    if (!worktrees.includes(of("def_repo")?.worktree ?? "")) return [];
    if (name === "checkout") return of("cmd_mode")?.name === "branch" ? [name] : [];
    const isReadOnly = name === "stash" && ["list", "show"].includes(argv[argv.indexOf("stash") + 1] ?? "");
    return forbidden.includes(name) && !isReadOnly ? [name] : [];
  });
}

export class GitRestrictions {
  private readonly ctx: Context<"repo">;
  private readonly slot: Slot;
  private readonly folder: string;
  private readonly config: string | undefined;

  /** `folder` is scratch space that the agent can write. */
  constructor(ctx: Context<"repo">, slot: Slot, folder: string) {
    this.ctx = ctx;
    this.slot = slot;
    this.folder = folder;
    this.config = this.readConfig();
    rereadHooks(gitIn(slot));
    mkdirSync(join(folder, "hooks"));
    const hook = `#!/bin/sh
[ "$1" = prepared ] && [ "$(git rev-parse --path-format=absolute --git-common-dir)" = ${quote(ctx.repo.location.commonDir)} ] || exit 0
: > ${quote(join(folder, "refused"))}
echo "Ambit: a resolver only edits files. It changes no ref, and this attempt has failed." >&2
exit 1
`;
    writeFileSync(join(folder, "hooks", "reference-transaction"), hook, { mode: 0o755 });
  }

  private readConfig(): string | undefined {
    return readText(join(this.ctx.repo.location.commonDir, "config"));
  }

  environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    // GIT_CONFIG_KEY_0 would not work: some CLIs remove every variable with KEY in its name from their shell.
    const settings: [string, string][] = [
      ["core.hooksPath", join(this.folder, "hooks")],
      ...configuredHooksOff("reference-transaction"),
      ["credential.helper", ""],
      ["rerere.enabled", "false"],
    ];
    return {
      ...withSettings(Object.fromEntries(Object.entries(env).filter(([name]) => !credentials.test(name))), settings),
      GIT_ALLOW_PROTOCOL: "none",
      GIT_TRACE2_EVENT: join(this.folder, "trace"),
      GH_CONFIG_DIR: join(this.folder, "gh"),
    };
  }

  /** Lists the forbidden actions that the agent did or tried. The list contains no text written by the agent. */
  async breaches(branch: string, head: string): Promise<string[]> {
    const { slot, ctx, folder } = this;
    const trace = readText(join(folder, "trace")) ?? "";
    const tried = forbiddenIn(trace, [slot.path, ctx.repo.checkout]).map((name) => `git ${name}`);
    const now = await gitIn(slot).line(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"], { exits: [0, 128] });
    const hasMoved = now !== `${head}\nrefs/heads/${branch}` || unfinishedOperation(slot.gitDir) !== undefined;
    // The user may have changed the config, so a change counts only if the agent ran a command that can change it.
    const configured = this.readConfig() !== this.config && /"cmd_name".*"name":"(config|remote)"/.test(trace);
    const changedRef = tried.length === 0 && readText(join(folder, "refused")) !== undefined;
    return [
      ...new Set([
        ...tried,
        ...(changedRef ? ["changed a ref"] : []),
        ...(hasMoved ? ["moved HEAD"] : []),
        ...(configured ? ["git config"] : []),
      ]),
    ];
  }
}
