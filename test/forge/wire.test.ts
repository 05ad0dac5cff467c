import { expect, test } from "vitest";
import { toPull } from "../../src/forge/wire.js";

const base = { ref: "main", repo: { id: 1, default_branch: "main" } };

test.each([
  ["a branch", { ref: "topic", label: "topic", repo: { id: 1 } }, "topic", "here"],
  ["a branch just deleted on Gitea", { ref: "refs/pull/7/head", label: "topic", repo: { id: 1 } }, "topic", "here"],
  ["the same on a fork", { ref: "refs/pull/7/head", label: "topic", repo: { id: 2 } }, "topic", "fork"],
  ["a push to refs/for/", { ref: "refs/pull/7/head", label: "", repo: { id: 1 } }, "refs/pull/7/head", "fork"],
  ["GitHub's label", { ref: "refs/pull/x", label: "owner:refs/pull/x", repo: { id: 1 } }, "refs/pull/x", "fork"],
])("the head of an open pull request: %s", (_, head, branch, from) => {
  expect(toPull({ number: 7, state: "open", head, base })).toMatchObject({ branch, from });
});
