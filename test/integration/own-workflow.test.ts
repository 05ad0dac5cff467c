import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { service } from "./forge/services.js";

test("this project's own workflow passes actionlint", () => {
  const { status, stdout } = spawnSync(service("actionlint"), [".github/workflows/test.yml"], { encoding: "utf8" });
  expect([status, stdout]).toEqual([0, ""]);
});
