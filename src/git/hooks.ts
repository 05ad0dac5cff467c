// Since git 2.54 the config can define hooks, and `core.hooksPath` has no effect on those.

/** The events of githooks(5) that a command of Ambit's, or of a resolver's, could cause in this repository. */
const events = [
  ...["applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"],
  ...["commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "reference-transaction"],
  ...["pre-auto-gc", "post-rewrite", "post-index-change"],
];

/** Git 2.54 turns a hook off only by its name. These are all that this process has seen, in any repository. */
const names = new Set<string>();

/** Remembers the hooks that these keys of git's config define. */
export function noteHooks(keys: Iterable<string>): void {
  for (const key of keys) {
    const name = /^hook\.(.+)\.event$/s.exec(key)?.[1];
    if (name) names.add(name);
  }
}

/** Adds settings to an environment for git. Unlike `git -c`, this takes any key. */
export function withSettings(env: NodeJS.ProcessEnv, settings: [key: string, value: string][]): NodeJS.ProcessEnv {
  const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const added = settings.map((setting) => setting.map(quoted).join("="));
  return { ...env, GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS || [], added].flat().join(" ") };
}

/**
 * The settings that turn off every hook of the config. An event that is turned off may take the hooks folder's script
 * with it, so `scripted` names the one for which Ambit has a script of its own.
 */
export function configuredHooksOff(scripted?: string): [string, string][] {
  return [...events.filter((event) => event !== scripted), ...names].map((name) => [`hook.${name}.enabled`, "false"]);
}
