import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchRepo, until, writeFiles } from "../support/repo.js";

const shells = {
  bash: [".bashrc", 'PS1="ready> "; eval "$(ambit completion bash)"'],
  zsh: [".zshrc", 'PS1="ready> "; bindkey -e; autoload compinit; compinit -u; eval "$(ambit completion zsh)"'],
  fish: [".config/fish/config.fish", 'function fish_prompt; echo "ready> "; end; ambit completion fish | source'],
};

describe.each(Object.entries(shells))("%s", (shell, [file, setup]) => {
  test("a Tab in a terminal completes commands, flags, values, ids and files", async () => {
    const repo = scratchRepo({ "plan.toml": "", "a.txt": "" });
    // The intent is shown beside the id, and must stay text.
    const { task, card } = await repo.run("Stray: $(touch hit) `touch hit`\n\tmore", ["-w", "a.txt"], "touch b").done;
    writeFiles(repo.env.HOME, { [file]: `${setup}\n`, ".local/share/fish/generated_completions/.keep": "" });
    const terminal = spawn("script", ["-qc", `${shell} -i`, "/dev/null"], {
      cwd: repo.root,
      env: { ...repo.env, TERM: "vt100" },
    });
    onTestFinished(() => void terminal.kill());
    let screen = "";
    terminal.stdout.on("data", (chunk) => (screen += chunk));
    await until(() => screen.includes("ready>"));

    const cases = {
      rel: "release",
      "run x --esc": "run x --escalate",
      "run x --agent gem": "run x --agent gemini",
      "claim x --land rev": "claim x --land review",
      "--json show t": `--json show ${task.id}`,
      "narrow t": `narrow ${task.id}`,
      "cards sh": "cards show",
      "cards show K": `cards show ${card.id}`,
      "completion z": "completion zsh",
      "plan pl": "plan plan.toml",
      "undo t-": "undo t-",
    };
    for (const [index, [typed, completed]] of Object.entries(cases).entries()) {
      // Ctrl-A goes to the start of the line, to have it written down instead of run.
      terminal.stdin.write(`ambit ${typed}\t\x01echo >$CUES/${index} \r`);
      expect(await until(() => repo.hasCue(`${index}`) && repo.read(`${index}`, repo.cues))).toBe(
        `ambit ${completed}\n`,
      );
    }
    terminal.stdin.write("exit\r");
    await once(terminal, "exit");
    expect(repo.git("status", "--porcelain")).toBe("");
  });
});

test("an unknown shell is refused", async () => {
  expect(await scratchRepo().ambit("completion", "csh")).toMatchObject({ code: 2, error: { code: "usage" } });
});
