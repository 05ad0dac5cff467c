import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { desktopCommand } from "../../../src/app/tasks/notify/notifier.js";
import { linux } from "../../../src/base/platform/linux.js";
import { macos } from "../../../src/base/platform/macos.js";
import { scratchRepo, until } from "../../support/repo.js";

test("the notifier gets one event for each state, with the user's text as data", async () => {
  const config = `notify = 'cat >> "$CUES/events"'\n[checks]\ntest = "grep -q good a.txt"\n`;
  const repo = scratchRepo({ "a.txt": "good\n", "ambit.toml": config });
  const read = () => (repo.hasCue("events") ? repo.read("events", repo.cues).split("\n").slice(0, -1) : []);
  const intent = `$(touch "$CUES/ran") 'x' \`id\``;
  const { task } = await repo.run(intent, ["-w", "a.txt"], "echo bad >a.txt").done;
  await until(() => read().length === 1);
  expect(await repo.ambit("land", task.id)).toMatchObject({ outcome: "check-failed" });
  repo.write({ "a.txt": "good too\n" }, task.workspace);
  await repo.ambit("land", task.id);

  await until(() => read().some((line) => line.includes('"ended"')));
  expect(read().map((line) => JSON.parse(line))).toMatchObject([
    { event: "needs-person", outcome: "check-failed", task: { id: task.id, intent } },
    { event: "ended", outcome: "landed", repository: repo.root },
  ]);
  expect(existsSync(join(repo.cues, "ran"))).toBe(false);
});

test("the desktop gets texts as arguments, which it cannot read as options, markup or script", () => {
  expect(desktopCommand("-u", '<b>"a"</b>\n\\n', linux).slice(-3)).toEqual([
    "--",
    "-u",
    '&lt;b&gt;"a"&lt;/b&gt; \\\\n',
  ]);
  expect(
    desktopCommand(
      "-e",
      '" & beep',
      macos(() => undefined),
    ).slice(-3),
  ).toEqual(["--", "-e", '" & beep']);
});
