import { expect, test } from "vitest";
import { conflictRepo, endings, sides } from "../support/conflict.js";
import { agentSetup } from "./support/agent-setup.js";
import { mockModel } from "./support/mock-model.js";
import { say, shell, write } from "./support/steps.js";

test("Claude Code fails an attempt by dropping a side, is told so, and passes the next", async () => {
  const { repo } = conflictRepo(["false"]);
  const both = "start\napples are red\nplums grow in summer\nend\n";
  const mock = await mockModel(({ prompt }) =>
    prompt.includes("attempt 1 of 5")
      ? [write("list.txt", sides.current)]
      : [
          write(`${repo.root}/other.txt`, "stray\n"),
          write("list.txt", both),
          shell("git status; echo plums >> other.txt"),
          say("Kept both.\nAMBIT-ADAPTED: other.txt: it lists the fruit"),
        ],
  );
  agentSetup("claude", repo, mock);
  const result = await repo.ambit("resolve", "--branch", "feature", "--agent", "claude");

  expect(endings(result)).toEqual(["dropped-work failed (list.txt)", "passed"]);
  expect(result).toMatchObject({ outcome: "resolved", notes: ["Adapted other.txt: it lists the fruit"] });
  expect(mock.saw("list.txt=current -> dropped-work failed")).toBe(true);
  expect([repo.git("show", "feature:list.txt"), repo.read("other.txt")]).toEqual([both.trimEnd(), "other\n"]);
  expect((await repo.ambit("status")).totals.turns).toBe(2);
});
