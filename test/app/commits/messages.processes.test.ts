import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const conventional = '#!/bin/sh\nhead -1 "$1" | grep -Eq "^(feat: |Revert )" || { echo Needs a type; exit 1; }\n';
const hooksOn = "[commit]\nhooks = true\n";
const lastMessage = (repo, ref = "main") => repo.git("log", "-1", "--format=%B", ref);

function repoWith(config, more = {}) {
  return scratchRepo({ "a.txt": "a\n", "b.txt": "b\n", "ambit.toml": config, ...more });
}

/** Stands in for Claude Code. Each turn runs `script`, and ends with what that printed. */
function fakeClaude(repo, script) {
  const result = 'console.log(JSON.stringify({ type: "result", result: process.argv[1] }))';
  const program = `#!/bin/sh\ncat >> "$CUES/prompts"\nwords=$(${script})\nexec node -e '${result}' "$words"\n`;
  repo.write({ "bin/claude": program }, repo.sandbox);
}

test("a command's commits are used only if the config says so, and cannot name another task", async () => {
  const repo = repoWith("");
  const commit = (file) =>
    `echo x >> ${file}; git commit -qsam 'feat: one' -m 'Closes #12' -m 'Ambit-Task: t-000000'; echo y >> ${file}; git commit -qam 'fixup! feat: one'`;
  await repo.run("Change a", ["-w", "a.txt"], commit("a.txt")).done;
  expect(lastMessage(repo)).toMatch(/^Change a\n/);

  repo.commit({ "ambit.toml": '[commit]\nmessage = "agent"\n' });
  const { task } = await repo.run("Change b", ["-w", "b.txt"], commit("b.txt")).done;
  expect(lastMessage(repo)).toBe(
    `feat: one\n\nCloses #12\n\nSigned-off-by: Test <test@example.com>\nAmbit-Task: ${task.id}`,
  );
  await repo.run("Again", ["-w", "a.txt", "-m", "Mine"], commit("a.txt")).done;
  expect(lastMessage(repo)).toMatch(/^Mine\n\nAmbit-Task/);

  await repo.ambit("undo", task.id);
  expect(lastMessage(repo)).toMatch(/^Revert "feat: one"/);
});

test("a built-in agent is asked for a message, and writes another when the hook rejects it", async () => {
  const repo = repoWith(hooksOn);
  repo.write({ ".git/hooks/commit-msg": conventional });
  fakeClaude(
    repo,
    `echo A > a.txt; type=; grep -q "Needs a type" "$CUES/prompts" && type="feat: "
    echo "Done. <commit-message>\${type}change a</commit-message>"`,
  );
  const landed = await repo.ambit("run", "Change a", "-w", "a.txt", "--agent", "claude");
  expect(landed).toMatchObject({ outcome: "landed", task: { answer: "Done.", spent: { turns: 2 } } });
  expect(lastMessage(repo)).toMatch(/^feat: change a\n/);
  expect(repo.read("prompts", repo.cues)).toContain("in the style of this repository's log");
});

test("a command repairs a rejected message with a commit, before a person is asked to review", async () => {
  const repo = repoWith(`repair_turns = 1\n${hooksOn}`);
  repo.write({ ".git/hooks/commit-msg": conventional });
  const script = `if grep -q "Needs a type" "$AMBIT_PROMPT_FILE"; then git commit -q --allow-empty -m "feat: two"
    else echo A > a.txt; git commit -qam "feat: one"; fi`;
  const proposed = await repo.run("Change a", ["-w", "a.txt", "--land", "review"], script).done;
  expect(proposed).toMatchObject({ outcome: "proposed", task: { commitMessage: "feat: two" } });
  expect((await repo.start(["diff", proposed.task.id], { json: false }).done).stderr).toContain("feat: two");
  expect((await repo.ambit("land", proposed.task.id)).outcome).toBe("landed");
});

test("a message that an agent changed after the review does not land unread", async () => {
  const repo = repoWith('[commit]\nmessage = "agent"\n');
  const { task } = await repo.run("Change a", ["-w", "a.txt", "--land", "review"], "echo A > a.txt").done;
  const { version } = await repo.ambit("diff", task.id);
  await repo.ambit("resume", task.id, "--", "git", "commit", "-qam", "Closes #1");
  expect((await repo.ambit("land", task.id, "--seen", version)).error.code).toBe("head_moved");

  await repo.ambit("diff", task.id);
  expect((await repo.ambit("land", task.id, "-m", "My words")).outcome).toBe("landed");
  expect(lastMessage(repo)).toMatch(/^My words\n/);
});

test.each(["main", "other"])("the target's husky hook runs, not the task's, with %s checked out", async (branch) => {
  const repo = repoWith(hooksOn, { ".husky/commit-msg": 'grep -q "^feat: " "$1"\nprintf "\\nSeen: yes\\n" >> "$1"\n' });
  repo.git("config", "core.hooksPath", ".husky/_");
  if (branch !== "main") repo.sh("git switch -qc other; git rm -qr .husky; git commit -qm 'No hook'");
  const flags = ["-w", ".husky", "--target", "main"];
  const { code, task } = await repo.run("Drop the rule", flags, "echo true > .husky/commit-msg").done;
  expect(code).toBe(22);
  await repo.ambit("land", task.id, "-m", "feat: drop it");
  expect(lastMessage(repo)).toBe(`feat: drop it\n\nSeen: yes\nAmbit-Task: ${task.id}`);
});

test("one rejected message does not hold up its batch, and a hook that hangs or cannot run lands nothing", async () => {
  const repo = repoWith(`git_timeout = "5s"\n${hooksOn}`);
  repo.write({ ".git/hooks/commit-msg": conventional });
  const bad = await repo.claim("Bad", ["-w", "a.txt"], { "a.txt": "A\n" });
  const good = await repo.claim("feat: good", ["-w", "b.txt"], { "b.txt": "B\n" });
  const { results } = await repo.ambit("land", bad.id, good.id);
  expect(results.map(({ outcome }) => outcome)).toEqual(["check-failed", "landed"]);

  repo.write({ ".git/hooks/commit-msg": "#!/bin/sh\nawait-cue never\n" });
  expect(await repo.ambit("land", bad.id)).toMatchObject({ code: 22, checks: [{ status: "timed-out" }] });
  repo.write({ ".git/hooks/commit-msg": "#!/bin/sh\nno-such-linter\n" });
  expect(await repo.ambit("land", bad.id)).toMatchObject({ code: 2, error: { code: "hook-failed" } });
});

test("doctor points to [commit] where there is a hook that Ambit would not run", async () => {
  const repo = repoWith("");
  repo.write({ ".git/hooks/commit-msg": conventional });
  const { findings } = await repo.ambit("doctor");
  expect(findings).toContainEqual({
    name: "commit-msg hook",
    status: "warning",
    detail: expect.stringMatching(/\[commit]/),
  });
});
