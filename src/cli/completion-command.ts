import type { Command } from "commander";
import { UserError } from "../base/errors.js";
import { define } from "./define.js";
import { type Invocation, print } from "./invoke.js";

/** A store that is out of reach must not freeze the shell. */
const patienceMs = 3000;

export function addCompletionCommand(program: Command, invocation: Invocation): void {
  define(program, invocation, {
    usage: "completion <shell>",
    summary: "Print the script that completes commands, flags and ids in bash, zsh or fish",
    examples: [
      'eval "$(ambit completion bash)"   # in ~/.bashrc',
      'eval "$(ambit completion zsh)"    # in ~/.zshrc, after compinit',
      "ambit completion fish > ~/.config/fish/completions/ambit.fish",
    ],
    trailing: true,
  }).action(async (shell: string) => {
    const { complete, scripts } = await import("./completion.js");
    const script = Object.entries(scripts).find(([name]) => name === shell.toLowerCase())?.[1];
    if (!script) throw new UserError("usage", `Ambit has no completions for "${shell}".`, ["Name bash, zsh or fish."]);
    setTimeout(() => process.exit(1), patienceMs).unref();
    const text = invocation.trailing.length > 0 ? await complete(program, invocation.trailing) : `${script}\n`;
    if (invocation.json) print(invocation, { outcome: "ok", message: text });
    else process.stdout.write(text);
  });
}
