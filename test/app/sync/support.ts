import { expect } from "vitest";
import { backgroundRepo } from "../background/support.js";

/** Lines that are far enough apart to merge. */
export const lines = (...words: string[]) => `${words.join("\n-\n-\n-\n")}\n`;

/** It runs the script named after its task and its turn, and keeps each prompt. */
const agent = `#!/bin/sh -e
name=$(sed -n 1p "$AMBIT_PROMPT_FILE")
turn=$(($(ls "$CUES" | grep -c "^prompt-$name-" || true) + 1))
cp "$AMBIT_PROMPT_FILE" "$CUES/prompt-$name-$turn"
[ ! -e "$CUES/script-$name-$turn" ] || sh -e "$CUES/script-$name-$turn"
`;

/** A repository with `f.txt`, in which tasks are stacked by name. */
export function stackRepo(config = "", files = {}) {
  const repo = backgroundRepo(`${config}\n[agents.scripted]\ncommand = "scripted"`, {
    "f.txt": lines("one", "two", "three"),
    ...files,
  });
  repo.write({ "bin/scripted": agent }, repo.sandbox);
  const edit = (task, from, to, file = "f.txt") =>
    repo.write({ [file]: repo.read(file, task.workspace).replace(from, to) }, task.workspace);
  const script = (name, turns) =>
    repo.write(Object.fromEntries(turns.map((text, at) => [`script-${name}-${at + 1}`, text])), repo.env.CUES);
  return Object.assign(repo, {
    edit,
    /** Claims `f.txt` by hand, replaces a word in it, and proposes that. */
    async proposed(name, from, to, flags = ["--land", "review"]) {
      const task = await repo.claim(name, ["--name", name, "-w", "f.txt", "--stack", ...flags]);
      edit(task, from, to);
      expect(await repo.ambit("propose", name)).toMatchObject({ outcome: "proposed" });
      return task;
    },
    /** Runs a command with an agent that has one script for each turn. */
    withAgent(verb, name, flags, ...turns) {
      script(name, turns);
      return repo.ambit(verb, name, "--name", name, "--agent", "scripted", ...flags);
    },
    prompt: (name, turn) => repo.read(`prompt-${name}-${turn}`, repo.env.CUES),
    subjects: () => repo.git("log", "--reverse", "--format=%s", "main").split("\n").slice(1),
    changedLines: async (name) => (await repo.ambit("diff", name)).diff.match(/^[+-]\w.*/gm),
  });
}
