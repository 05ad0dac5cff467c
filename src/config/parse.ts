import * as z from "zod/mini";
import { durationHint, parseDuration } from "../base/duration.js";
import { type Config, type ConfiguredCheck, configFile, defaultConfig } from "./config.js";
import { parseToml, table, text, texts, validate } from "./document.js";

const duration = z
  .string(`must be ${durationHint}`)
  .check(z.refine((value) => parseDuration(value) !== undefined, `must be ${durationHint}`));

const repositoryPath = text.check(
  z.refine((path) => !path.startsWith("/") && !path.split("/").includes(".."), "must be inside the repository"),
);

const commandOrTable = "must be a command in quotes, or a table with a command";

/** The description and the default of each key, from which docs/config.md is generated. */
export const meanings = z.registry<{ meaning: string; otherwise?: string }>();

function key<Value extends z.ZodMiniType>(value: Value, meaning: string, otherwise?: string) {
  const optional = z.optional(value);
  meanings.add(optional, { meaning, otherwise });
  return optional;
}

const setup = table({
  command: text,
  inputs: key(texts, "The files that the set-up's result depends on"),
  timeout: key(duration, "How long the set-up may run", '`"30m"`'),
  share: key(
    z.boolean("must be true or false"),
    "Whether worktrees with equal inputs get [a copy of one set-up](checks.md#shared-installs)",
    "`true` for installers and package scripts",
  ),
});

const statuses = 'must be a list of statuses, such as ["build", "test"], or true for the required ones';

const check = table({
  command: z.optional(text),
  forge: key(
    z.union([z.array(text, statuses).check(z.minLength(1, statuses)), z.literal(true, statuses)], statuses),
    "In place of a command: the statuses that [the forge's CI](forge-ci.md) must report, or `true` for the required ones",
  ),
  timeout: key(duration, "How long the check may run. A timeout of a command counts as a failure", '`"30m"`'),
  report: key(
    repositoryPath,
    "The check's JUnit XML file, folder or glob, or `$AMBIT_REPORT` for a file that Ambit provides",
  ),
  paths: key(texts, "Run the check only if one of these paths changes. A skipped check is reported"),
}).check(
  z.refine(({ command, forge }) => command !== undefined || forge !== undefined, {
    error: "must be text in quotes",
    path: ["command"],
  }),
  z.refine(({ command, report, forge }) => !forge || (command ?? report) === undefined, {
    error: "cannot go with a command or a report. Make two checks",
    path: ["forge"],
  }),
);

const format = table({
  command: text,
  timeout: key(duration, "How long the formatter may run", '`"5m"`'),
});

const commit = table({
  message: key(
    z.enum(["agent", "intent"], 'must be "agent" or "intent"'),
    "Whether the agent writes the [commit message](commits.md#messages), or the intent serves as that",
    '`"agent"` for built-in and `acp` agents, else `"intent"`',
  ),
  signoff: key(z.boolean("must be true or false"), "Add a `Signed-off-by` trailer", "`false`"),
  hooks: key(z.boolean("must be true or false"), "Run the repository's commit-msg hook on each message", "`false`"),
});

const statePath = text.check(z.regex(/^~?\/./, 'must start with "/" or "~/"'));

const agent = table({
  command: key(text, "For `sh -c`. An agent needs this or `acp`"),
  acp: key(text, "In place of `command`: a command that speaks the [Agent Client Protocol](acp.md)"),
  state: key(
    z.array(statePath, 'must be a list, such as ["~/.my-agent"]'),
    "With `acp`: the folders in which the agent keeps its own files, also in the sandbox",
  ),
  start_timeout: key(duration, "With `acp`: how long the agent may take to open a conversation", '`"1m"`'),
  idle_timeout: key(duration, "With `acp`: how long the agent may send nothing during a turn", '`"30m"`'),
}).check(
  z.refine(({ command, acp }) => (command ?? acp) !== undefined, {
    error: 'must be text in quotes. For an agent that speaks the Agent Client Protocol, give acp = "…" instead',
    path: ["command"],
  }),
  z.refine(({ command, acp }) => command === undefined || acp === undefined, {
    error: "cannot go with a command. Keep one of the two",
    path: ["acp"],
  }),
  ...(["state", "start_timeout", "idle_timeout"] as const).map((name) =>
    z.refine<Record<string, unknown>>((given) => given[name] === undefined || given.acp !== undefined, {
      error: "is only for an agent with acp",
      path: [name],
    }),
  ),
);

const forge = table({
  kind: key(
    z.enum(["github", "gitea", "forgejo"], 'must be "github", "gitea" or "forgejo"'),
    "Which API the forge has",
    "Detected",
  ),
  url: key(
    text.check(
      z.refine(
        (url) => URL.canParse(url) && /^https?:\/\/[^@?#]+$/.test(url),
        'must be a web address with no password, such as "https://git.example.com"',
      ),
    ),
    "The forge's web address",
    "From the remote's URL",
  ),
  repo: key(text.check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'must be "owner/name"')), "`owner/name`", "From the remote's URL"),
  remote: key(text, "The git remote that points to the forge", '`"origin"`'),
  user: key(text, "The login of the token's user, if the token may not look it up", "Looked up on the forge"),
  resolve_bots: key(
    z.boolean("must be true or false"),
    "Also resolve the pull requests of [dependency bots](pull-requests.md#dependency-bots) without being asked",
    "`false`",
  ),
});

export const configSchema = table({
  target: key(text, "The branch that work lands on", "The branch checked out"),
  land: key(
    z.enum(["auto", "review", "pr"], 'must be "auto", "review" or "pr"'),
    "Land at once, wait until a person runs `ambit land`, or open a pull request",
    '`"auto"`',
  ),
  agent: key(text, "The [agent](agents.md) to use when a command does not name one"),
  jobs: key(
    z.int("must be a whole number").check(z.gte(1, "must be from 1 to 200"), z.lte(200, "must be from 1 to 200")),
    "How many agents run at once [in the background](background.md), up to 200",
    "10",
  ),
  check_jobs: key(
    z.int("must be a whole number").check(z.gte(1, "must be from 1 to 64"), z.lte(64, "must be from 1 to 64")),
    "How many candidates are [checked at once](landing.md#several-checks-at-once), up to 64. Raise it only if the checks can run side by side",
    "1",
  ),
  stack_depth: key(
    z.int("must be a whole number").check(z.gte(1, "must be from 1 to 100"), z.lte(100, "must be from 1 to 100")),
    "How many tasks that have not landed may be [stacked](stacking.md) in one chain, up to 100. With 1, no task gets a parent",
    "8",
  ),
  repair_turns: key(
    z.int("must be a whole number").check(z.gte(0, "must be from 0 to 20"), z.lte(20, "must be from 0 to 20")),
    "How many extra turns an agent gets to fix a failed check or a conflict, up to 20",
    "2, or 0 for `-- COMMAND`",
  ),
  setup: key(
    z.union([z.string(), setup], commandOrTable),
    'The command that [prepares a worktree](checks.md#set-up), or `""` for none',
    "Detected",
  ),
  setup_jobs: key(
    z.int("must be a whole number").check(z.gte(1, "must be from 1 to 200"), z.lte(200, "must be from 1 to 200")),
    "How many set-ups run at once on this machine, up to 200",
    "Half the cores, and at least 2",
  ),
  copy: key(z.array(repositoryPath, 'must be a list, such as [".env"]'), "Ignored files that each worktree needs"),
  open_paths: key(texts, "Paths that every task may write", "The root changelog"),
  protected_paths: key(texts, "Paths that only a person can claim or `allow`. `ambit.toml` is always protected"),
  watch: key(texts, "Paths outside the repository that no task may change"),
  push: key(z.boolean("must be true or false"), "Land on the [remote's branch](landing.md#remote-targets)", "`false`"),
  notify: key(
    z.union([text, z.boolean()], "must be a command in quotes, or true for the desktop"),
    "A command that is [told when a task ends or needs a person](watching.md#notifications), or `true` for the desktop",
  ),
  git_timeout: key(duration, "How long git may take to sign, fetch or push, and the commit-msg hook to run", '`"60s"`'),
  format: key(
    z.union([z.string(), format], commandOrTable),
    "The command that [formats a task's work](commits.md#formatting) before it is proposed",
  ),
  commit: key(commit, "What a landed commit says"),
  checks: key(
    z.record(z.string(), z.union([text, check], commandOrTable), "must be a table"),
    "The [checks](checks.md) by name, each a command or a table",
    "Detected",
  ),
  agents: key(z.record(z.string(), agent, "must be a table"), "[Your own agents](agents.md#your-own-command) by name"),
  forge: key(forge, "The server that hosts the pull requests and runs CI"),
  permissions: key(
    table({
      deny: key(
        texts,
        "Commands that Ambit must not run as a check, as set-up, to format or to update a lockfile. `*` is a wildcard",
      ),
    }),
    "What Ambit may run",
  ),
});

function withTimeoutMs<T extends { timeout?: string }>({ timeout, ...rest }: T) {
  return { ...rest, timeoutMs: parseDuration(timeout ?? "") };
}

function toCheck(name: string, given: string | z.output<typeof check>): ConfiguredCheck {
  if (typeof given === "string") return { name, command: given };
  const { command, forge } = given;
  const awaited = Array.isArray(forge) ? forge.join(", ") : "the required statuses";
  return { name, ...withTimeoutMs(given), command: command ?? `on the forge: ${awaited}` };
}

function toAgent({ command = "", acp, state = [], ...limits }: z.output<typeof agent>) {
  if (acp === undefined) return { command };
  const startTimeoutMs = parseDuration(limits.start_timeout ?? "") ?? 60_000;
  const idleTimeoutMs = parseDuration(limits.idle_timeout ?? "") ?? 30 * 60_000;
  return { command: acp, acp: { state, startTimeoutMs, idleTimeoutMs } };
}

export function parseConfig(source: string): Config {
  const file = validate(configSchema, parseToml(source, configFile, "bad-config"), configFile, "bad-config");
  const { resolve_bots: resolveBots, ...forge } = file.forge ?? {};
  return {
    target: file.target,
    land: file.land ?? defaultConfig.land,
    agent: file.agent,
    repairTurns: file.repair_turns,
    jobs: file.jobs ?? defaultConfig.jobs,
    checkJobs: file.check_jobs ?? defaultConfig.checkJobs,
    stackDepth: file.stack_depth ?? defaultConfig.stackDepth,
    setup: typeof file.setup === "string" ? { command: file.setup.trim() } : file.setup && withTimeoutMs(file.setup),
    setupJobs: file.setup_jobs,
    copy: file.copy ?? [],
    openPaths: file.open_paths,
    protectedPaths: file.protected_paths ?? [],
    watch: file.watch ?? [],
    push: file.push ?? defaultConfig.push,
    notify: file.notify,
    gitTimeoutMs: parseDuration(file.git_timeout ?? "") ?? defaultConfig.gitTimeoutMs,
    checks: file.checks && Object.entries(file.checks).map(([name, given]) => toCheck(name, given)),
    format:
      typeof file.format === "object"
        ? withTimeoutMs(file.format)
        : file.format?.trim()
          ? { command: file.format }
          : undefined,
    commit: file.commit ?? {},
    agents: new Map(Object.entries(file.agents ?? {}).map(([name, given]) => [name, toAgent(given)])),
    deny: file.permissions?.deny ?? [],
    forge: {
      ...defaultConfig.forge,
      ...forge,
      resolveBots,
      kind: file.forge?.kind === "forgejo" ? "gitea" : file.forge?.kind,
    },
  };
}
