import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

/** The check notes each run on a tree that has the word `bad`, and fails on it until the cue `mended` is given. */
function failing(...turns) {
  const check = `! grep -q bad a.txt || { echo >> $CUES/runs; test -e $CUES/mended; }`;
  const repo = scratchRepo({
    "a.txt": "base\n",
    "ambit.toml": `[checks]\ntest = "${check}"\n[agents.mine]\ncommand = "sh $CUES/agent"\n`,
  });
  const cases = turns.map((script, index) => `${index + 1}) ${script} ;;`).join("\n");
  const agent = `echo >> "$CUES/turns"; n=$(($(wc -l < "$CUES/turns")))\ncat > "$CUES/prompt$n"\ncase $n in\n${cases}\nesac\n`;
  repo.write({ agent }, repo.cues);
  const run = (...flags) => repo.start(["run", "Change a", "-s", "a.txt", "--agent", "mine", ...flags]).done;
  return { repo, run, runs: () => repo.read("runs", repo.cues).length };
}

test.each(["auto", "review"])(
  "a repair that changes nothing is not checked again, but a person's landing is (--land %s)",
  async (land) => {
    const { repo, run, runs } = failing("echo bad > a.txt");
    const { task } = await run("--land", land);
    expect([task.spent.turns, runs()]).toEqual([3, 2]);
    expect(task.state).toMatch(/fail.* test/);
    expect(repo.read("prompt2", repo.cues)).not.toContain("changed nothing");
    expect(repo.read("prompt3", repo.cues)).toContain("Your last turn changed nothing");
    repo.cue("mended");
    expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  },
);

test("a repair that changes nothing is checked when the target has moved meanwhile", async () => {
  const { repo, run } = failing("echo bad > a.txt", 'touch "$CUES/repairing"; await-cue mended');
  const running = run();
  await repo.awaitCue("repairing");
  repo.commit({ "b.txt": "newer\n" });
  repo.cue("mended");
  expect(await running).toMatchObject({ outcome: "landed", task: { spent: { turns: 2 } } });
});

test("a repair that changes nothing lands if its agent saw the check pass", async () => {
  const { run } = failing("echo bad > a.txt", 'touch "$CUES/mended"; ambit check');
  expect(await run()).toMatchObject({ outcome: "landed", task: { spent: { turns: 2 } } });
});

test("a resolved conflict that fails is not checked again after a repair that changes nothing", async () => {
  const first = 'echo mine > a.txt; touch "$CUES/wrote"; await-cue go';
  const { repo, run } = failing(first, "echo bad > a.txt", "true", 'cp "$CUES/runs" "$CUES/seen"; echo both > a.txt');
  repo.commit({ "ambit.toml": `repair_turns = 3\n${repo.read("ambit.toml")}` });
  const running = run();
  await repo.awaitCue("wrote");
  repo.commit({ "a.txt": "theirs\n" });
  repo.cue("go");
  expect((await running).outcome).toBe("landed");
  expect(repo.read("seen", repo.cues)).toHaveLength(2);
});
