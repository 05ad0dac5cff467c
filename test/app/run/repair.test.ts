import { expect, test } from "vitest";
import { scratchRepo } from "../../support/repo.js";

const check = `[checks]\ntest = "! grep bad a.txt || { echo 'a.txt is bad'; exit 1; }"\n`;

/** An agent that keeps each prompt, and runs the script of its turn. The last script serves for all later turns. */
function withAgent(turns, config = "") {
  const cases = turns
    .map((script, index) => `${index === turns.length - 1 ? "*" : index + 1}) ${script} ;;`)
    .join("\n");
  const repo = scratchRepo({
    "a.txt": "base\n",
    "ambit.toml": `${config}\n${check}[agents.mine]\ncommand = "sh $CUES/agent"\n`,
  });
  repo.write(
    {
      agent: `set -e\necho >> "$CUES/turns"; n=$(($(wc -l < "$CUES/turns")))\ncat > "$CUES/prompt$n"\ncase $n in\n${cases}\nesac\n`,
    },
    repo.cues,
  );
  const run = (mode = "-w") => repo.start(["run", "Change a", mode, "a.txt", "--agent", "mine"]);
  return {
    repo,
    run,
    prompt: (n) => repo.read(`prompt${n}`, repo.cues),
    turns: () => repo.read("turns", repo.cues).length,
  };
}

const collide = 'echo mine > a.txt; touch "$CUES/wrote"; await-cue go';

async function conflictWith(repo, running) {
  await repo.awaitCue("wrote");
  repo.commit({ "a.txt": "theirs\n" }, "Say theirs");
  repo.cue("go");
  return running.done;
}

test("a failed check goes back to the agent with its output, and the repair lands", async () => {
  const { repo, run, prompt } = withAgent(["echo bad > a.txt", "echo good > a.txt"]);
  expect(await run().done).toMatchObject({ outcome: "landed", task: { spent: { turns: 2 } } });
  expect(prompt(2)).toContain("a.txt is bad");
  expect(repo.read("a.txt")).toBe("good\n");
});

test.each([
  ["", 3],
  ["repair_turns = 1", 2],
  ["repair_turns = 0", 1],
])("repairs are bounded (%s)", async (config, expected) => {
  const { run, turns } = withAgent(["echo bad $n > a.txt"], config);
  expect((await run().done).code).toBe(22);
  expect(turns()).toBe(expected);
});

test("a bare command gets no repair turn, and nor does a task that a red target turns away", async () => {
  const { repo, run, turns } = withAgent(["echo more >> a.txt"]);
  const bare = await repo.run("Bare", ["-w", "a.txt"], "echo bad > a.txt").done;
  expect(bare).toMatchObject({ code: 22, task: { spent: { turns: 1 } } });
  await repo.ambit("release", bare.task.id);
  repo.commit({ "a.txt": "bad\n" });
  expect(await run().done).toMatchObject({ code: 22, targetRed: true });
  expect(turns()).toBe(1);
});

test("a conflict goes to the agent with both intents, and again if it leaves markers", async () => {
  const { repo, run, prompt } = withAgent([collide, "true", "grep -q '^<<<<<<<' a.txt; echo both > a.txt"]);
  expect((await conflictWith(repo, run("-s"))).outcome).toBe("landed");
  expect(prompt(2)).toMatch(/Change a.*Say theirs.*a.txt: text/s);
  expect(prompt(3)).toContain("a.txt still has conflict markers");
  expect(repo.read("a.txt")).toBe("both\n");
});

test("an agent can stop and ask; the question is a checkpoint, and the answer goes on", async () => {
  const { repo, run, prompt } = withAgent([collide, "ambit ask 'Mine or theirs?' || true", "echo mine > a.txt"]);
  const asked = await conflictWith(repo, run("-s"));
  expect(asked).toMatchObject({
    code: 24,
    task: { phase: "held" },
    card: { notes: [expect.stringContaining("Mine or theirs?")] },
  });
  expect((await repo.ambit("resume", asked.task.id)).error.message).toContain("Mine or theirs?");
  expect((await repo.ambit("resume", asked.task.id, "Yours")).outcome).toBe("landed");
  expect(prompt(3)).toMatch(/Mine or theirs\?.*Yours/s);
  expect((await repo.ambit("cards")).cards).toEqual([]);
  expect((await repo.ambit("doctor")).code).toBe(0);
});

test("an agent that the user runs hears the answer at its next command", async () => {
  const repo = scratchRepo();
  const { id, workspace } = await repo.claim("Mine", ["-w", "a.txt"]);
  expect((await repo.ambit("ask", "Which?", "--task", id)).code).toBe(24);
  expect((await repo.ambit("resume", id, "This one")).outcome).toBe("granted");
  expect((await repo.start(["renew"], { cwd: workspace }).done).notices).toMatchObject([
    { kind: "answered", intent: "This one" },
  ]);
});

test("a turn past --timeout is exit 13, with its work saved", async () => {
  const repo = scratchRepo();
  const result = await repo.run("Hang", ["-w", "a.txt", "--timeout", "3s"], "echo half > a.txt; await-cue never").done;
  expect(result).toMatchObject({ code: 13, message: expect.stringContaining("timed out after 3s") });
  expect(repo.git("show", `${result.saved}:a.txt`)).toBe("half");
});

test("--interactive without a terminal, and --sandbox without bubblewrap, are refused before anything is claimed", async () => {
  const repo = scratchRepo();
  expect((await repo.run("A", ["-w", "a", "--interactive"], "true").done).error.code).toBe("no-terminal");
  repo.sh('ln -s "$(command -v git)" "$(command -v sh)" ../../bin/');
  const { error } = await repo.run("A", ["-w", "a", "--sandbox"], "true", { env: { PATH: `${repo.sandbox}/bin` } })
    .done;
  expect(error.code).toBe("no-sandbox");
  expect((await repo.ambit("status")).tasks).toEqual([]);
});
