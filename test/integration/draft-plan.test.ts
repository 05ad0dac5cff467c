import { expect, test } from "vitest";
import { projectWith } from "./support/project.js";
import { draft, edit, write } from "./support/steps.js";

const task = (name, path) => ({ name, intent: `Do ${name}`, write: [path], share: [], read: [], after: [] });

test("claude drafts a plan, cannot write meanwhile, splits it better when asked, and then runs it", async () => {
  const { repo, mock } = await projectWith("claude", ({ prompt }) => {
    if (prompt.includes("Find a better split"))
      return [draft({ tasks: [task("count", "a.txt"), task("notes", "b.txt")] })];
    if (prompt.includes("Split a goal"))
      return [write("early.txt", "x\n"), draft({ tasks: [task("count", "a.txt"), task("notes", "a.txt")] })];
    return prompt.includes("Do count") ? [edit("a.txt", "two", "three")] : [write("b.txt", "notes\n")];
  });
  const drafted = await repo.ambit("plan", "--draft", "Count further, and keep notes", "--agent", "claude");
  expect(drafted, drafted.stderr).toMatchObject({ code: 0, rounds: 1, maxTogether: 2, spent: { turns: 2 } });
  expect(drafted.spent.costUsd).toBeGreaterThan(0);
  expect(mock.requests[0].prompt).toContain("Count further, and keep notes");
  expect(repo.git("status", "--porcelain")).toBe("?? plan.toml");

  expect(await repo.ambit("plan", "plan.toml", "--agent", "claude")).toMatchObject({ code: 0, outcome: "landed" });
  expect([repo.read("a.txt"), repo.read("b.txt")]).toEqual(["one\nthree\n", "notes\n"]);
});
