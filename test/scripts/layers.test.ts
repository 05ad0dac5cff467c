import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../support/repo.js";

const script = fileURLToPath(new URL("../../scripts/layers.mjs", import.meta.url));

function checkLayers(files) {
  const cwd = mkdtempSync(join(tmpdir(), "ambit-layers-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFiles(cwd, { "src/base/a.ts": "", "web/a.ts": "", ...files });
  const { status, stderr } = spawnSync(process.execPath, [script], { cwd, encoding: "utf8" });
  return { status, blamed: stderr.match(/^\S+/gm)?.sort() ?? [] };
}

test("imports from the same folder, from a lower layer and from packages are allowed", () => {
  const files = {
    "src/app/run/a.ts": 'import "./b.js"; import "../claims/a.js"; import "../../base/a.js"; import "zod";',
    "web/b.tsx": 'import type { A } from "../src/api/page-types.js";',
  };
  expect(checkLayers(files)).toEqual({ status: 0, blamed: [] });
});

test("an import of any kind from a higher or an equal layer is refused, and so is a folder in no layer", () => {
  const files = {
    "src/app/claims/later.ts": '// é 😀\nawait import("../run/a.js");',
    "src/base/export.ts": 'export * from "../scope/a.js";',
    "src/git/beside.ts": 'import { a } from "../store/a.js";',
    "src/model/type.ts": 'import type { A } from "../git/a.js";',
    "src/new/a.ts": "",
    "web/b.tsx": 'import type { A } from "../src/model/a.js";',
  };
  expect(checkLayers(files)).toEqual({ status: 1, blamed: Object.keys(files) });
});

test("only the platform folder may ask which system this is", () => {
  const files = {
    "src/base/destructured.ts": "const { platform } = process;",
    "src/base/host.ts": 'import { hostname, tmpdir } from "node:os";',
    "src/base/os.ts": 'import os from "node:os";',
    "src/git/platform.ts": 'export const isMac = process.platform === "darwin";',
    "src/git/proc.ts": 'readFileSync("/proc/self/stat");',
    "src/git/ps.ts": 'spawnSync("/bin/ps", ["-A"]);',
    "src/git/side.ts": 'import { linux } from "../base/platform/linux.js";',
  };
  const allowed = {
    "src/base/platform/all.ts": "process.platform;",
    "src/base/home.ts": 'import { homedir } from "node:os";',
  };
  expect(checkLayers({ ...files, ...allowed })).toEqual({ status: 1, blamed: Object.keys(files) });
});
