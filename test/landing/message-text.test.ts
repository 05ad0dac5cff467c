import { expect, test } from "vitest";
import { splitClosingWords } from "../../src/agents/commit-request.js";
import { combineMessages, commitMessage, keepingReferences } from "../../src/landing/message-text.js";

const task = { id: "t-123456", intent: "Add retries", handOvers: [] };
const landedWith = (text, signer?) => commitMessage({ ...task, commitMessage: { text } }, signer);

test("Ambit's trailer joins the trailers that a message has, and a sign-off is not repeated", () => {
  const text = "feat: retry\n\nCloses #12\nSigned-off-by: A <a@b.c>";
  expect(landedWith(text, "A <a@b.c>")).toBe(`${text}\nAmbit-Task: t-123456\n`);
  expect(landedWith("feat: retry\n\nCloses #12", "A <a@b.c>")).toBe(
    "feat: retry\n\nCloses #12\n\nSigned-off-by: A <a@b.c>\nAmbit-Task: t-123456\n",
  );
  expect(landedWith("fix: a subject is no trailer")).toBe("fix: a subject is no trailer\n\nAmbit-Task: t-123456\n");
});

test("a terminal's escape codes leave no trace in a message", () => {
  expect(landedWith("Fix \u001b[31mthe tax\u001b[0m\u001b[2J")).toBe("Fix the tax\n\nAmbit-Task: t-123456\n");
});

test.each([
  "Fix\n\nAmbit-Task: t-000000",
  "Fix\r  ambit-card : K-000000",
  "Fix\u2028Ambit-Task: t-000000",
  "Fix\nAmbit\u0007-Task: t-000000",
])("%j cannot name another task or card", (text) => {
  expect(landedWith(text)).toBe("Fix\n\nAmbit-Task: t-123456\n");
  expect(commitMessage({ ...task, intent: text })).toBe("Fix\n\nAmbit-Task: t-123456\n");
});

test("several commits become one message, without fix-ups and with all trailers", () => {
  const commits = [
    "wip",
    "feat: retry\n\nThree times.\n\nRefs: #12",
    "fixup! feat: retry\n\nCo-authored-by: B <b@c.d>",
    "test: retry\n\nRefs: #12",
  ];
  expect(combineMessages(commits)).toBe(
    "feat: retry\n\nThree times.\n\n* test: retry\n\nRefs: #12\nCo-authored-by: B <b@c.d>",
  );
});

test("a newer message keeps the issues and trailers of the one before", () => {
  expect(keepingReferences("feat: back off", "feat: retry\n\nWhy.\n\nCloses #12\n\nAcked-by: A")).toBe(
    "feat: back off\n\nCloses #12\n\nAcked-by: A",
  );
});

test.each([
  ["Done.\n\n<commit-message>\nfeat: retry\n\nWhy.\n</commit-message>", "Done.", "feat: retry\n\nWhy."],
  ["Done.\n```\n<commit-message>fix: a</commit-message>\n```", "Done.", "fix: a"],
  ["<commit-message>fix: a</commit-message> Or: <commit-message>fix: b</commit-message>", "Or:", "fix: b"],
  ["Between <commit-message> and </commit-message>?", "Between <commit-message> and </commit-message>?", undefined],
  ["Done. <commit-message>fix: cut off", "Done. <commit-message>fix: cut off", undefined],
])("the closing words %j are split from their message", (words, rest, message) => {
  expect(splitClosingWords(words)).toEqual({ rest, message });
});
