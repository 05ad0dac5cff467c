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

const schema = table({
  target: z.optional(text),
  land: z.optional(z.enum(["auto", "review", "pr"], 'must be "auto", "review" or "pr"')),
  agent: z.optional(text),
  repair_turns: z.optional(
    z.int("must be a whole number").check(z.gte(0, "must be from 0 to 20"), z.lte(20, "must be from 0 to 20")),
  ),
  setup: z.optional(
    z.union(
      [z.string(), table({ command: text, inputs: z.optional(texts), timeout: z.optional(duration) })],
      commandOrTable,
    ),
  ),
  copy: z.optional(z.array(inside, 'must be a list, such as [".env"]')),
  open_paths: z.optional(texts),
  protected_paths: z.optional(texts),
  watch: z.optional(texts),
  push: z.optional(z.boolean("must be true or false")),
  git_timeout: z.optional(duration),
  checks: z.optional(
    z.record(
      z.string(),
      z.union(
        [
          text,
          table({ command: text, timeout: z.optional(duration), report: z.optional(inside), paths: z.optional(texts) }),
        ],
        commandOrTable,
      ),
      "must be a table",
    ),
  ),
  agents: z.optional(z.record(z.string(), table({ command: text }), "must be a table")),
  forge: z.optional(
    table({
      kind: z.optional(z.enum(["github", "gitea", "forgejo"], 'must be "github", "gitea" or "forgejo"')),
      url: z.optional(
        text.check(
          z.refine(
            (url) => URL.canParse(url) && /^https?:\/\/[^@?#]+$/.test(url),
            'must be a web address with no password, such as "https://git.example.com"',
          ),
        ),
      ),
      repo: z.optional(text.check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'must be "owner/name"'))),
      remote: z.optional(text),
      user: z.optional(text),
    }),
  ),
  permissions: z.optional(table({ deny: z.optional(texts) })),
});

function timed<T extends { timeout?: string }>({ timeout, ...rest }: T) {
  return { ...rest, timeoutMs: parseDuration(timeout ?? "") };
}

export function parseConfig(source: string): Config {
  const file = validate(schema, parseToml(source, configFile, "bad-config"), configFile, "bad-config");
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
