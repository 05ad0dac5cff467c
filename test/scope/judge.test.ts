import { expect, test } from "vitest";
import { rootChangelog } from "../../src/scope/defaults.js";
import { mayWrite, undeclared } from "../../src/scope/judge.js";
import { lockfiles } from "../../src/scope/lockfiles.js";
import { exact, folded, region, scopeOf } from "./support.js";

test("write and share entries give leave to write, and read entries do not", () => {
  const scope = scopeOf({ write: ["src", "!src/gen"], share: ["README.md"], read: ["docs", "package.json"] });
  const refused = ["src/gen/a.ts", "docs/a.md", "package-lock.json", "constructor"];
  expect(undeclared(scope, ["src/a.ts", "README.md", ...refused], exact)).toEqual(refused);
});

test("the root changelog is open by default, unless it is protected", () => {
  const rules = { ...exact, open: rootChangelog, protected: [region("NEWS.md")] };
  const open = ["CHANGELOG.md", "ChangeLog", "Changes.rst", "history.txt", "NEWS"];
  const closed = ["NEWS.md", "pkg/CHANGELOG.md", "news/a.md", "history.ts"];
  expect(undeclared([], [...open, ...closed], rules)).toEqual(closed);
});

test.each(Object.entries(lockfiles))("%s comes with %s", (lockfile, manifest) => {
  const scope = scopeOf({ write: [`app/${manifest}`] }, { files: [`app/${manifest}`] });
  expect(undeclared(scope, [`app/${lockfile}`, lockfile, `other/${lockfile}`], exact)).toEqual([`other/${lockfile}`]);
  expect(mayWrite(scope, `APP/${lockfile.toUpperCase()}`, folded)).toBe(true);
});

test.each([
  ["*.json", true],
  ["packages/*/package.json", true],
  ["**/package.json", true],
  ["packages/a/**", false],
  ["Cargo.toml", false],
])("whether %s includes the root's yarn.lock: %s", (pattern, expected) => {
  expect(mayWrite(scopeOf({ write: [pattern] }), "yarn.lock", exact)).toBe(expected);
});

test("a protected lockfile does not come with its manifest", () => {
  const rules = { ...exact, protected: [region("yarn.lock")] };
  expect(mayWrite(scopeOf({ write: ["package.json"] }), "yarn.lock", rules)).toBe(false);
  expect(mayWrite(scopeOf({ write: ["yarn.lock"] }), "yarn.lock", rules)).toBe(true);
});
