import { describe, expect, test } from "vitest";
import { landChange, statuses } from "../support/queue.js";
import { scratchRepo } from "../support/repo.js";

const containing = (text) => expect.stringContaining(text);

describe("with no config", () => {
  const nodeProject = (scripts, files = {}) => scratchRepo({ "package.json": JSON.stringify({ scripts }), ...files });
  const failing = (name) => `require("node:test")("${name}", () => { throw new Error("${name} broke"); });\n`;

  test("a lint that fails on the target does not gate, and the runner's own report tells new failures", async () => {
    const repo = nodeProject({ lint: "false", test: "node --test" }, { "old.test.js": failing("old") });
    const landed = await landChange(repo, { a: "" });
    expect([landed.code, statuses(landed)]).toEqual([0, { lint: "already-failing", test: "already-failing" }]);
    const refused = await landChange(repo, { "new.test.js": failing("fresh") });
    expect(refused).toMatchObject({ code: 22, targetRed: false, checks: [{}, { output: containing("fresh broke") }] });
  });
});
