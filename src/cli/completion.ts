import type { Command, Option } from "commander";
import { knownAgents } from "../agents/dialects.js";
import { shorten } from "../base/words.js";
import type { Store } from "../store/store.js";

// The shell scripts contain no list of commands. They pass the words typed so far to `ambit completion SHELL -- WORDS`,
// which prints one line for each candidate: a value, a tab and a description. If it prints nothing, the shell completes
// file names.

export const scripts = {
  bash: `_ambit() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do COMPREPLY+=("\${line%%$'\\t'*}"); done \\
    < <(ambit completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ambit ambit`,
  zsh: `#compdef ambit
_ambit() {
  local -a lines=(\${(f)"$(ambit completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  lines=("\${(@)lines/$'\\t'/:}")
  if (( $#lines )); then _describe -V ambit lines; else _files; fi
}
if [[ $funcstack[1] == _ambit ]]; then _ambit; else compdef _ambit ambit; fi`,
  fish: `function __ambit_complete
  set -l current (commandline -ct)
  set -l lines (ambit completion fish -- (commandline -opc)[2..] "$current" 2>/dev/null)
  if set -q lines[1]; printf '%s\\n' $lines; else; __fish_complete_path "$current"; end
end
complete -c ambit -f -a '(__ambit_complete)'`,
};

type Candidate = [value: string, description: string];

const maxEndedTasks = 20;

async function fromStore(read: (store: Store) => Promise<Candidate[]>): Promise<Candidate[]> {
  // Read the store directly. A use case would run recovery first, and pressing Tab must not land anything.
  const { store } = await (await import("../context/repo.js")).openRepository(process.cwd());
  return read(store).finally(() => store.close());
}

async function configuredAgents(): Promise<string[]> {
  const { openRepository, repoFor } = await import("../context/repo.js");
  const repo = repoFor(await openRepository(process.cwd()), { kind: "person", name: "" });
  const { usualSettings } = await import("../landing/target-settings.js");
  const { config } = await usualSettings(repo).finally(() => repo.store.close());
  // A shell puts the name on the command line as it is.
  return [...config.agents.keys()].filter((name) => /^\w[\w.-]*$/.test(name));
}

/** The values to offer for the argument or option with this name. */
async function valuesOf(name: string, command: Command): Promise<Candidate[]> {
  if (name === "card")
    return fromStore(async (store) => (await store.openCards()).map(({ id, question }) => [id, question.kind]));
  if (name === "agent") {
    const configured = await configuredAgents().catch(() => []);
    return [...new Set([...knownAgents, ...configured])].map((agent): Candidate => [agent, ""]);
  }
  if (name === "land") return ["auto", "review", "pr"].map((mode) => [mode, ""]);
  if (name !== "task") return [];
  return fromStore(async (store) => {
    const acceptsEndedTasks = ["show", "diff", "log", "undo"].includes(command.name());
    const tasks = [...(await store.openTasks()), ...(acceptsEndedTasks ? await store.endedTasks(maxEndedTasks) : [])];
    return tasks
      .filter(({ phase }) => command.name() !== "undo" || phase === "landed")
      .flatMap(({ id, name, phase, intent }) => {
        const description = `${phase}: ${shorten(intent.replace(/\p{Cc}+/gu, " "), 60)}`;
        const isItsName = name !== undefined && tasks.find((task) => task.name === name)?.id === id;
        return [id, ...(isItsName ? [name] : [])].map((value): Candidate => [value, description]);
      });
  });
}

async function candidates(program: Command, before: string[], current: string): Promise<Candidate[]> {
  let command = program;
  let [position, pending]: [number, Option?] = [0];
  for (const word of before) {
    if (word === "--") return [];
    const inner = position === 0 ? command.commands.find((it) => it.name() === word) : undefined;
    // Bash splits `--agent=NAME` into three words.
    if (pending) pending = word === "=" ? pending : undefined;
    else if (word.startsWith("-"))
      pending = command.options.find((it) => it.required && [it.short, it.long].includes(word));
    else if (inner) command = inner;
    else position++;
  }
  if (pending) return valuesOf(pending.name(), command);

  const help = command.createHelp();
  if (current.startsWith("-")) return help.visibleOptions(command).map((it) => [it.long ?? it.flags, it.description]);
  if (position === 0 && command.commands.length > 0)
    return help.visibleCommands(command).map((it) => [it.name(), it.summary()]);
  // `narrow` takes an optional task first, which is not one of its declared arguments.
  if (position === 0 && command.name() === "narrow") return valuesOf("task", command);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  if (argument?.name() === "shell") return Object.keys(scripts).map((shell) => [shell, ""]);
  return valuesOf(argument?.name() ?? "", command);
}

/** Returns the candidates for the last of `words`, one on each line. */
export async function complete(program: Command, words: string[]): Promise<string> {
  const current = words.at(-1) ?? "";
  const found = await candidates(program, words.slice(0, -1), current);
  return found
    .filter(([value]) => value.startsWith(current))
    .map((candidate) => `${candidate.join("\t")}\n`)
    .join("");
}
