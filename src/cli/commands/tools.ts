import type { Command } from "commander";
import { UserError } from "../../base/errors.js";
import { type Invocation, print } from "../invoke.js";
import { commandAdder } from "./define.js";

/** Completion gives up after this long, so that an unreachable store does not freeze the shell. */
const completionTimeoutMs = 3000;

/** The commands that other programs call: agent CLIs and shells. */
export function addToolCommands(program: Command, invocation: Invocation): void {
  const add = commandAdder(program, invocation);

  add("mcp", "Run an MCP server for an agent, on stdin and stdout", ["ambit mcp"]).action(async () =>
    (await import("../../mcp/main.js")).startMcp(),
  );
  add("hook [agent]", "Run the write guard for one hook call of an agent CLI", [
    "ambit hook claude < payload.json",
  ]).action(async (agent) => (await import("../../hook/hook.js")).answerHook(agent));
  add(
    "completion <shell>",
    "Print the completion script for bash, zsh or fish",
    [
      'eval "$(ambit completion bash)"   # in ~/.bashrc',
      'eval "$(ambit completion zsh)"    # in ~/.zshrc, after compinit',
      "ambit completion fish > ~/.config/fish/completions/ambit.fish",
    ],
    { details: "It completes commands, flags and ids.", trailing: true },
  ).action(async (shell: string) => {
    const { complete, scripts } = await import("../completion.js");
    const script = Object.entries(scripts).find(([name]) => name === shell.toLowerCase())?.[1];
    if (!script) throw new UserError("usage", `Ambit has no completions for "${shell}".`, ["Name bash, zsh or fish."]);
    setTimeout(() => process.exit(1), completionTimeoutMs).unref();
    const text = invocation.trailing.length > 0 ? await complete(program, invocation.trailing) : `${script}\n`;
    if (invocation.json) print(invocation, { outcome: "ok", message: text });
    else process.stdout.write(text);
  });
}
