import * as z from "zod/mini";
import { durationHint, parseDuration } from "../base/duration.js";
import { type Config, configFile, defaultConfig } from "./config.js";
import { parseToml, table, text, texts, validate } from "./document.js";

const duration = z
  .string(`must be ${durationHint}`)
  .check(z.refine((value) => parseDuration(value) !== undefined, `must be ${durationHint}`));

const inside = text.check(
  z.refine((path) => !path.startsWith("/") && !path.split("/").includes(".."), "must lie inside the repository"),
);

const commandOrTable = "must be a command in quotes, or a table with a command";

/** What docs/config.md says of each key. */
export const meanings = z.registry<{ meaning: string; otherwise?: string }>();

function key<Value extends z.ZodMiniType>(value: Value, meaning: string, otherwise?: string) {
  const optional = z.optional(value);
  meanings.add(optional, { meaning, otherwise });
  return optional;
}

const setup = table({
  command: text,
  inputs: key(texts, "The files that decide what it makes"),
  timeout: key(duration, "How long it may run", '`"30m"`'),
});

const check = table({
  command: text,
  timeout: key(duration, "How long it may run. A time-out is a failure", '`"30m"`'),
  report: key(inside, "Its JUnit XML file, folder or glob, or `$AMBIT_REPORT` for a file that Ambit provides"),
  paths: key(texts, "It is skipped, and named, when a batch changes none of these"),
});

const forge = table({
  kind: key(
    z.enum(["github", "gitea", "forgejo"], 'must be "github", "gitea" or "forgejo"'),
    "Which API it speaks",
    "Detected",
  ),
  url: key(
    text.check(
      z.refine(
        (url) => URL.canParse(url) && /^https?:\/\/[^@?#]+$/.test(url),
        'must be a web address with no password, such as "https://git.example.com"',
      ),
    ),
    "Its web address",
    "From the remote's URL",
  ),
  repo: key(text.check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'must be "owner/name"')), "`owner/name`", "From the remote's URL"),
  remote: key(text, "The git remote that leads to it", '`"origin"`'),
  user: key(text, "The login that the token writes as, for a token that may not ask", "Asked of the forge"),
});

export const configSchema = table({
  target: key(text, "The branch that work lands on", "The branch checked out"),
  land: key(
    z.enum(["auto", "review", "pr"], 'must be "auto", "review" or "pr"'),
    "Land at once, after a person's `ambit land`, or as a pull request",
    '`"auto"`',
  ),
  agent: key(text, "The [agent](agents.md) for a command that names none"),
  repair_turns: key(
    z.int("must be a whole number").check(z.gte(0, "must be from 0 to 20"), z.lte(20, "must be from 0 to 20")),
    "How often an agent gets a failed check or a conflict back, up to 20",
    "2, or 0 for `-- COMMAND`",
  ),
  setup: key(
    z.union([z.string(), setup], commandOrTable),
    'The command that [prepares a worktree](checks.md#set-up), or `""` for none',
    "Detected",
  ),
  copy: key(z.array(inside, 'must be a list, such as [".env"]'), "Ignored files that each worktree needs"),
  open_paths: key(texts, "Every task may write these", "The root changelog"),
  protected_paths: key(texts, "Only a person's claim or `allow` covers these. `ambit.toml` is always one"),
  watch: key(texts, "Places outside the repository that no task may change"),
  push: key(z.boolean("must be true or false"), "Land on the [remote's branch](landing.md#remote-targets)", "`false`"),
  git_timeout: key(duration, "For signing, fetching and pushing", '`"60s"`'),
  checks: key(
    z.record(z.string(), z.union([text, check], commandOrTable), "must be a table"),
    "The [checks](checks.md) by name, each a command or a table",
    "Detected",
  ),
  agents: key(
    z.record(z.string(), table({ command: text }), "must be a table"),
    "[Your own agents](turns.md#your-own-command) by name",
  ),
  forge: key(forge, "Where pull requests are"),
  permissions: key(
    table({ deny: key(texts, "Commands, with `*`, that Ambit must not run as a check, as set-up or for a lockfile") }),
    "What Ambit may run",
  ),
});

function timed<T extends { timeout?: string }>({ timeout, ...rest }: T) {
  return { ...rest, timeoutMs: parseDuration(timeout ?? "") };
}

export function parseConfig(source: string): Config {
  const file = validate(configSchema, parseToml(source, configFile, "bad-config"), configFile, "bad-config");
  return {
    target: file.target,
    land: file.land ?? defaultConfig.land,
    agent: file.agent,
    repairTurns: file.repair_turns,
    setup: typeof file.setup === "string" ? { command: file.setup.trim() } : file.setup && timed(file.setup),
    copy: file.copy ?? [],
    openPaths: file.open_paths,
    protectedPaths: file.protected_paths ?? [],
    watch: file.watch ?? [],
    push: file.push ?? defaultConfig.push,
    gitTimeoutMs: parseDuration(file.git_timeout ?? "") ?? defaultConfig.gitTimeoutMs,
    checks:
      file.checks &&
      Object.entries(file.checks).map(([name, check]) => ({
        name,
        ...(typeof check === "string" ? { command: check } : timed(check)),
      })),
    agents: new Map(Object.entries(file.agents ?? {})),
    deny: file.permissions?.deny ?? [],
    forge: { ...defaultConfig.forge, ...file.forge, kind: file.forge?.kind === "forgejo" ? "gitea" : file.forge?.kind },
  };
}
