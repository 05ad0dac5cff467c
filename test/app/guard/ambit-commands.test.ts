import { expect, test } from "vitest";
import { ambitCalls, whyPersonOnly } from "../../../src/app/guard/ambit-commands.js";

const denial = async (shell: string, hasReview = false) => whyPersonOnly(await ambitCalls(shell), { hasReview });

test.each([
  "grep 'ambit init' README.md",
  "grep -r ambit init.md",
  'git commit -m "Explain ambit undo; ambit allow too"',
  "echo ambit init # or: ambit undo",
  "echo '$(ambit init)'",
  "cat > notes.md <<'EOF'\nambit init\n`ambit undo`\nEOF",
  "ls | xargs grep ambit init",
  "sh -c 'echo ambit init'",
  "sh check.sh <<EOF\nambit init\nEOF",
  "ambit widen -w a --why 'for ambit init'",
  "ambit ask undo",
  "ambit init --help",
  "ambit cards show K-1",
  "ambit doctor",
  "ambit land",
  "command -v ambit init",
  "./not-ambit init",
])("an agent may run %j", async (shell) => {
  expect(await denial(shell)).toBeUndefined();
});

test.each([
  ...["allow", "trim", "undo", "resume", "tell", "init", "resolve", "worker", "move-store"].map(
    (verb) => `ambit ${verb} x`,
  ),
  ...["close", "accept", "clear", "retry"].map((verb) => `ambit cards --json ${verb} K-1`),
  "ambit doctor --json --rebuild",
  "cd a && A=1 'ambit' \"undo\" t-1 2>&1 | tail",
  "ambit \\\n  undo t-1",
  "ambit >log undo t-1",
  'if true; then echo "$(ambit undo t-1)"; fi',
  "for t in a b; do /usr/local/bin/ambit undo $t; done",
  "env -u AMBIT_TASK timeout 5s npx -y ambit-cli@latest undo",
  "npm exec ambit -- undo",
  'node "/opt/my tools/ambit.cjs" undo',
  "echo t-1 | xargs -I {} ambit undo {}",
  "find . -name x -exec ambit undo {} ';'",
  "bash -lc \"cd a; sh -c 'ambit undo'\"",
  "eval 'ambit undo'",
  "echo 'ambit undo' | sh",
  "bash <<EOF\nambit undo\nEOF",
  "cat <<EOF | sh\nambit undo\nEOF",
  "bash <<< 'ambit undo'",
  "ambit undo t-1; if then (",
])("only a person may run %j", async (shell) => {
  expect(await denial(shell)).toContain("Only a person");
});

test("a task that a person reviews cannot be landed by its agent", async () => {
  expect([await denial("ambit land", true), await denial("echo ambit land", true)]).toEqual([
    expect.stringContaining("ambit propose"),
    undefined,
  ]);
});
