import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, mkdtempSync, openSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { linux } from "../../../src/base/platform/linux.js";
import { macos } from "../../../src/base/platform/macos.js";
import { makeSocketFolder } from "../../../src/base/platform/sockets.js";
import { toolRunner } from "../../../src/base/platform/tools.js";
import { until, writeFiles } from "../../support/repo.js";
import { bsdTools, isLinux, mountTable, toolNames } from "./stand-ins.js";

function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ambit-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function macWith(tools, timeoutMs = 90_000) {
  const folder = scratch();
  writeFiles(folder, tools);
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  return macos(toolRunner(timeoutMs));
}

async function sleeper(cwd = "/") {
  const child = spawn("sleep", ["600"], { cwd, detached: true, stdio: "ignore" });
  onTestFinished(() => void child.kill("SIGKILL"));
  await once(child, "spawn");
  return child;
}

const sides = [["macOS", () => macWith(bsdTools)], ...(isLinux ? [["Linux", () => linux]] : [])];

describe.each(sides)("on %s", (_, make) => {
  test("a process is known while it lives, and is gone as a zombie and afterwards", async () => {
    const [system, child] = [make(), await sleeper()];
    const { pid } = child;
    const facts = system.inspect(pid);
    expect(facts).toMatchObject({ pid, parent: process.pid, group: pid, exiting: false });
    expect(system.isSinceBoot(facts.started)).toBe(true);
    expect(system.isSinceBoot("Sat Jan 1 00:00:00 2000")).toBe(false);
    vi.stubEnv("TZ", "Asia/Tokyo");
    expect(system.membersOf(pid)).toMatchObject([facts]);
    await until(() => system.commandOf(pid).join(" ") === "sleep 600");
    const variables = [`HOME=${process.env.HOME}`, `HOME=${process.env.HOME}/other`];
    expect(variables.map((variable) => system.wasStartedWith(pid, variable))).toEqual([true, false]);

    child.kill("SIGKILL");
    // While this does not wait, Node cannot reap the child.
    while (system.inspect(pid) !== "gone");
    expect(system.membersOf(pid)).toEqual([]);
    await once(child, "exit");
    expect(system.inspect(pid)).toBe("gone");
  });

  test("a process is found in its folder and the one above, whatever the name, and not in one beside", async () => {
    const [system, folder] = [make(), join(scratch(), "café 日本", "in")];
    mkdirSync(folder, { recursive: true });
    const { pid } = await sleeper(folder);
    expect(system.standingIn(dirname(folder))).toMatchObject([{ pid }]);
    expect(system.standingIn(folder.slice(0, -1))).toEqual([]);
  });

  test("a file is open until it is closed", () => {
    const [system, file] = [make(), join(scratch(), "index.lock")];
    const descriptor = openSync(file, "w");
    expect(system.isOpen(file)).toBe(true);
    closeSync(descriptor);
    expect(system.isOpen(file)).toBe(false);
  });

  test("a scratch folder is on a local disk", () => {
    expect(make().fileSystemOf(scratch())).toEqual({ type: expect.any(String), isNetwork: false });
  });
});

const everyTool = (script) => Object.fromEntries(toolNames.map((name) => [name, script]));

test.each([
  ["cannot be started", () => macos(() => undefined)],
  ["refuse", () => macWith(everyTool('#!/bin/sh\necho "Operation not permitted" >&2; exit 1'))],
  ["answer nonsense", () => macWith(everyTool("#!/bin/sh\necho what; exit 2"))],
  ["hang", () => macWith(everyTool("#!/bin/sh\nexec sleep 600"), 20)],
])("when the programs of macOS %s, nothing is known but that a process has ended", async (_, make) => {
  const [system, child] = [make(), await sleeper()];
  const { pid } = child;
  const answers = [system.inspect(pid), system.commandOf(pid), system.membersOf(pid), system.standingIn("/")];
  expect([...answers, system.isOpen("/"), system.fileSystemOf("/"), system.hardwareId()]).toEqual(
    Array(7).fill(undefined),
  );
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(system.inspect(pid)).toBe("gone");
});

const answering = (stdout) => macos(() => ({ status: 0, stdout, stderr: "" }));

test("macOS: a padded day, an exiting process, and a folder in another Unicode form on the data volume", () => {
  expect(answering(`${process.pid}     1   77 ?Es  Thu Jul  2 09:05:01 2026    \n`).inspect(process.pid)).toEqual({
    ...{ pid: process.pid, parent: 1, group: 77 },
    ...{ started: "Thu Jul 2 09:05:01 2026", exiting: true },
  });
  const listing = "p7\nczsh\nfcwd\nn/System/Volumes/Data/Users/rene\\xcc\\x81/a\\nb\np8\ncsh\nfcwd\nn/\n";
  expect(answering(listing).standingIn("/Users/ren\u00e9/a\nb")).toEqual([{ pid: 7, name: "zsh" }]);
});

test.each([
  ["/Users/ann/app", "apfs", false],
  ["/Volumes/Team (old)/app", "smbfs", true],
  ["/Volumes/Team", "apfs", false],
  ["/home/ann/app", "nfs", true],
  ["/System/Volumes/Data/home/ann/app", "nfs", true],
])("macOS: %s is on %s", (path, type, isNetwork) => {
  expect(answering(mountTable).fileSystemOf(path)).toEqual({ type, isNetwork });
});

test("a socket's path fits in 104 bytes, however long TMPDIR is", () => {
  const long = join(scratch(), "é".repeat(40));
  mkdirSync(long);
  vi.stubEnv("TMPDIR", long);
  const folder = makeSocketFolder(6);
  rmSync(folder, { recursive: true });
  expect(Buffer.byteLength(join(folder, "socket"))).toBeLessThan(104);
});
