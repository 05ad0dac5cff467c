import { expect, test } from "vitest";
import { scratchRepo, until } from "../support/repo.js";
import { served } from "./served.js";

test("a request for changes is one message, and is refused if it is empty, too long or about an earlier proposal", async () => {
  const repo = scratchRepo({ "ambit.toml": `[agents.mine]\ncommand = 'cat > "$CUES/prompt"; echo more >> a.txt'\n` });
  const { task } = await repo.ambit("run", "Edit", "-w", "a.txt", "--land", "review", "--agent", "mine");
  const { get, post } = await served(repo);
  const route = `/v1/tasks/${task.id}`;
  const { proposal, hasEarlier } = await get(`${route}/review`);
  const request = (body) => post(`${route}/request-changes`, { proposal, comments: [], ...body });
  const long = { path: "a.txt", text: "x".repeat(60_000) };
  const refused = [{}, { comments: [long, long] }, { comments: [{ path: "a.txt", line: 0, text: "No" }] }];
  const codes = await Promise.all(refused.map(async (body) => (await request(body)).error.code));
  expect([hasEarlier, ...codes]).toEqual([false, "usage", "limit", "usage"]);

  const comments = [
    { path: "a.txt", text: "Rename it" },
    { path: "b\nc", line: 3, quote: "gone", isOutdated: true, text: "Why?" },
  ];
  expect((await request({ comments })).outcome).toBe("started");
  await until(async () => (await get(`${route}/review`)).hasEarlier);
  expect(repo.read("prompt", repo.cues)).toContain(
    '1. a.txt (the whole file)\nRename it\n\n2. "b\\nc":3 (in an earlier version)\n> gone\nWhy?',
  );
  const [file] = (await get(`${route}/changes?of=proposal&sinceReview=true`)).files;
  expect(file.patch).toBe("@@ -1 +1,2 @@\n more\n+more\n");
  expect((await get(`/v1/files/${file.after.id}`)).text).toBe("more\nmore\n");
  expect((await get(`/v1/files/${proposal}`)).error.code).toBe("unsupported");
  expect((await request({ message: "Late" })).error.code).toBe("head_moved");
  expect((await post(`${route}/read`, { proposal })).error.code).toBe("head_moved");
});

test("a rename is undeclared if either of its paths is", async () => {
  const repo = scratchRepo({ "old.txt": "one\ntwo\n" });
  const { task } = await repo.run("Move", ["-w", "new.txt"], "mv old.txt new.txt").done;
  expect((await (await served(repo)).get(`/v1/tasks/${task.id}/changes`)).files).toMatchObject([
    { path: "new.txt", from: "old.txt", change: "renamed", undeclared: ["old.txt"], added: 0, removed: 0 },
  ]);
});
