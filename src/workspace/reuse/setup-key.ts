import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import which from "which";
import { currentEnvironment } from "../../base/environment.js";
import { readText, statOf } from "../../base/files.js";
import { systemName } from "../../base/platform/current.js";
import type { Context } from "../../context/context.js";
import type { Settings } from "../../context/settings.js";
import { gitIn, type Slot } from "../../context/slots.js";
import type { Commit } from "../../git/objects.js";
import type { Copies } from "../copy.js";
import { setupInputNames } from "../detect-setup.js";
import { sharedEnvironment } from "../environment.js";
import { type Sources, sourcesOf } from "./setup-sources.js";

export const platform = `${systemName} node ${process.version}`;

/** A dependency's own install script may read these: Prisma's client generates itself from the schema. */
const readByDependencies = ["**/*.prisma"];

function indexEntries(slot: Slot, patterns: string[]): Promise<string[]> {
  return gitIn(slot).records(["ls-files", "-s", "-z", "--", ...patterns.map((pattern) => `:(glob)${pattern}`)]);
}

/** The index entries of the files that a set-up's command names, or that are its inputs by their name or the config. */
function knownInputs(settings: Settings, slot: Slot, command: string): Promise<string[]> {
  const named = command
    .split(/[\s;&|<>()'"=]+/)
    .filter((word) => /^(\.\/)?\w/.test(word) && !word.includes("..") && statOf(join(slot.path, word)));
  const listed = settings.config.setup?.inputs ?? [];
  return indexEntries(slot, [
    ...setupInputNames.map((name) => `**/${name}`),
    ...readByDependencies,
    ...named,
    ...listed,
  ]);
}

/** What else a check's set-up depends on. With `inputs` in the config, the user has said that there is nothing else. */
async function otherInputs(slot: Slot, command: string, known: string[]): Promise<Sources> {
  const paths = known.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const sources = sourcesOf(command, { paths, text: (path) => readText(join(slot.path, path)) });
  if (sources === "any") return sources;
  // Most arguments are not files, and then no process is needed.
  const isPattern = (path: string) => /[*?]/.test(path);
  const wanted = sources.filter(
    (path) =>
      !paths.includes(path) &&
      path.length < 255 &&
      !/^(node_modules|\.venv)(\/|$)/.test(path) &&
      (isPattern(path) || statOf(join(slot.path, path))),
  );
  const patterns = wanted.flatMap((path) => (isPattern(path) ? [path, `${path}/**`] : path));
  return patterns.length > 0 ? indexEntries(slot, patterns) : [];
}

function hash(facts: unknown): string {
  return createHash("sha256").update(JSON.stringify(facts)).digest("hex");
}

/** The settings that installers take from the environment. */
const installerVariables = /^(npm_config|pnpm|yarn|bun|pip|uv|poetry|pdm|pipenv)_/i;

export interface SetupKeys {
  /** Changes when the set-up must run again in this worktree. It is strictest where a check will use the result. */
  own: string;
  /** Equal for worktrees that may share a set-up. Any of them may be a check's, so it is at least as strict. */
  shared(): Promise<{ key: string; isForOneTree: boolean }>;
}

export async function setupKeys(
  { repo, settings }: Context<"repo" | "settings">,
  slot: Slot,
  command: string,
  { at, base, copies }: { at: Commit; base: string; copies: Copies },
): Promise<SetupKeys> {
  const known = await knownInputs(settings, slot, command);
  const env: NodeJS.ProcessEnv = { ...currentEnvironment(), AMBIT_BASE: base, PWD: undefined };
  const variables = ["NODE_ENV", ...Array.from(command.matchAll(/\$\{?(\w+)/g), ([, name = ""]) => name)];
  const keyOf = (others: string[], values: unknown[]) =>
    hash([command, platform, copies.fingerprint, known, others, values]);
  const findStrict = async () => {
    const others = settings.config.setup?.inputs ? [] : await otherInputs(slot, command, known);
    const values = variables.map((name) => env[name]);
    return { key: keyOf(others === "any" ? [at.tree, base] : others, values), isForOneTree: others === "any" };
  };
  const strict = slot.kind === "check" ? await findStrict() : undefined;
  return {
    own: strict?.key ?? keyOf([], []),
    async shared() {
      const { key, isForOneTree } = strict ?? (await findStrict());
      const given = sharedEnvironment(repo);
      const options = Object.entries(given).filter(([name]) => installerVariables.test(name));
      const tools = ["node", "python3"].map((name) => which.sync(name, { nothrow: true, path: given.PATH }));
      return { key: hash([key, dirname(slot.path), options.sort(), tools]), isForOneTree };
    },
  };
}
