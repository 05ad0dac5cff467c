import { expect, test } from "vitest";
import { hasNewFormats, scratchRepo } from "../support/repo.js";

test("the target does not move while the user's git is switching to it", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", "big.bin": "1\n", ".gitattributes": "*.bin filter=slow\n" });
  repo.git("switch", "-qc", "topic");
  repo.commit({ "big.bin": "2\n" });
  repo.git("config", "filter.slow.smudge", '[ -z "$SLOW" ] || { touch "$CUES/switching"; await-cue go; }; cat');
  const task = await repo.claim("Edit a", ["--target", "main", "-w", "a.txt"], { "a.txt": "landed\n" });
  const switching = repo.paste("SLOW=1 git switch -q main", { json: false });
  await repo.awaitCue("switching");

  expect(await repo.ambit("land", task.id)).toMatchObject({ code: 23, message: expect.stringContaining("switching") });
  repo.cue("go");
  await switching.done;
  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect([repo.read("a.txt"), repo.git("status", "--porcelain")]).toEqual(["landed\n", ""]);
});

// With reftable, the move locks every ref, so git refuses such a switch.
const unlessReftable = test.skipIf(hasNewFormats);

unlessReftable("a checkout that switches to the target in the middle of its move gets the landed files", async () => {
  const repo = scratchRepo({ "a.txt": "a\n", "notes.txt": "notes\n" });
  const git = repo.sh("command -v git");
  repo.git("switch", "-qc", "topic");
  const task = await repo.claim("Edit a", ["--target", "main", "-w", "a.txt", "-w", "new.txt"], {
    "a.txt": "landed\n",
    "new.txt": "new\n",
  });
  repo.write({ "notes.txt": "mine\n" });
  // The user switches just before git is told to commit the move.
  const relay = `while read -r line; do [ "$line" != commit ] || ${git} -C '${repo.root}' switch -q main; echo "$line"; done`;
  const script = `#!/bin/sh\ncase "$*" in *"ambit: land"*) ${relay} | ${git} "$@";; *) exec ${git} "$@";; esac\n`;
  repo.write({ "bin/git": script }, repo.sandbox);

  expect((await repo.ambit("land", task.id)).outcome).toBe("landed");
  expect(repo.git("status", "--porcelain", "--branch")).toBe("## main\n M notes.txt");
  expect(["a.txt", "new.txt", "notes.txt"].map((path) => repo.read(path))).toEqual(["landed\n", "new\n", "mine\n"]);
});
