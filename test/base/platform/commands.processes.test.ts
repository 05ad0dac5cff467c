import { spawn } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { isRunning, scratchRepo, until } from "../../support/repo.js";
import { bsdTools, isLinux, pretending, printing, toolNames } from "./stand-ins.js";

/** It waits in its first turn, and finishes in the next. */
const agent = `if [ -e "$CUES/pid" ]; then echo two >> a; else echo one > a; echo $$ > "$CUES/p"; mv "$CUES/p" "$CUES/pid"; await-cue go; fi`;

const mac = { platform: "darwin" };
const blindMac = { ...mac, refused: toolNames };

function repoOn(facts, tools = {}) {
  const repo = scratchRepo({ a: "", b: "" });
  Object.assign(repo.env, pretending(repo, facts, tools));
  return repo;
}

async function started(repo, lease = "10m") {
  const { task } = await repo.ambit("start", "Edit a", "-w", "a", "--lease", lease, "--", "sh", "-ec", agent);
  await repo.awaitCue("pid");
  const [{ data }] = await repo.events("supervisor.started");
  return { id: task.id, pid: Number(repo.read("pid", repo.cues)), supervisor: data.process.pid };
}

async function kill(repo, ...pids) {
  for (const pid of pids) process.kill(pid, "SIGKILL");
  await until(() => pids.every((pid) => !isRunning(repo, pid)));
}

const as = (repo, facts, ...args) => repo.start(args, { env: pretending(repo, facts) }).done;

describe.each([
  ["macOS", mac],
  ["macOS where no process may be inspected", blindMac],
])("on %s", (_, facts) => {
  test("a background task is stopped, resumed and landed", async () => {
    const repo = repoOn(facts, bsdTools);
    const { id, pid } = await started(repo, "8s");
    expect(await repo.ambit("stop", id)).toMatchObject({ code: 0 });
    await until(() => !isRunning(repo, pid));
    await until(async () => (await repo.events("task.unsupervised")).length > 0);
    await repo.ambit("resume", id);
    expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "landed" });
    expect(repo.read("a")).toBe("one\ntwo\n");
  });

  test("what an agent leaves running in its group is ended", async () => {
    const repo = repoOn(facts, bsdTools);
    const result = await repo.run("Edit a", ["-w", "a"], 'await-cue never & echo $! > "$CUES/pid"; echo 1 > a').done;
    expect(result).toMatchObject({ outcome: "landed", stdout: expect.stringContaining("left processes running") });
    expect(isRunning(repo, repo.read("pid", repo.cues).trim())).toBe(false);
  });

  test("a workspace is not reused under a process that stands in it", async () => {
    const repo = repoOn(facts, bsdTools);
    await repo.run("Edit a", ["-w", "a"], 'echo 1 > a; printf %s "$PWD" > "$CUES/first"').done;
    const first = repo.read("first", repo.cues);
    const shell = spawn("sleep", ["600"], { cwd: first });
    onTestFinished(() => void shell.kill());
    await repo.run("Edit b", ["-w", "b"], 'echo 1 > b; printf %s "$PWD" > "$CUES/second"').done;
    expect(repo.read("second", repo.cues)).not.toBe(first);
    if (facts === mac) expect((await repo.ambit("gc")).stdout).toContain(`sleep 600 (pid ${shell.pid})`);
    else expect((await repo.ambit("doctor")).findings).toContainEqual(expect.objectContaining({ name: "processes" }));
  });
});

test("on macOS, the agent of a killed supervisor is ended, and its turn goes on", async () => {
  const repo = repoOn(mac, bsdTools);
  const { id, pid, supervisor } = await started(repo);
  await kill(repo, supervisor);
  expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "landed" });
  expect(isRunning(repo, pid)).toBe(false);
});

test("an agent that cannot be inspected is neither killed nor joined by a second one, when its supervisor dies", async () => {
  const repo = repoOn(blindMac);
  const { id, pid, supervisor } = await started(repo);
  await kill(repo, supervisor);
  expect(await repo.run("Edit b", ["-w", "b"], "echo 1 > b").done).toMatchObject({ outcome: "landed" });
  expect([isRunning(repo, pid), await repo.events("turn.continued")]).toEqual([true, []]);
  repo.cue("go");
  await until(async () => (await as(repo, blindMac, "status")) && (await repo.events("turn.continued")).length > 0);
  expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "landed" });
});

test("a command that may not run ps takes nobody for dead", async () => {
  const repo = repoOn(mac, bsdTools);
  const { id } = await started(repo);
  expect(await as(repo, blindMac, "status")).toMatchObject({ code: 0 });
  expect(await repo.events("turn.ended")).toEqual([]);
  repo.cue("go");
  expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "landed" });
});

describe("a machine's identity", () => {
  test.each([
    ["this system", {}],
    ["macOS", mac],
  ])("outlasts a change of host name on %s", async (_, system) => {
    const repo = repoOn({ ...system, hostname: "at-home" }, bsdTools);
    const { id, pid, supervisor } = await started(repo);
    await kill(repo, supervisor);
    expect(await as(repo, { ...system, hostname: "at-work" }, "stop", id)).toMatchObject({ code: 0 });
    expect(isRunning(repo, pid)).toBe(false);
    await as(repo, { ...system, hostname: "at-work" }, "resume", id);
    expect(await repo.ambit("wait", id)).toMatchObject({ outcome: "landed" });
  });

  test.runIf(isLinux).each([
    ["a Mac with the same name", mac, { TEST_HARDWARE: "another" }, {}],
    ["a Linux machine with the same name", {}, {}, { files: { "/etc/machine-id": "another" } }],
    ["a copy of the disk", {}, {}, { hostname: "copy", files: { "/proc/sys/kernel/random/boot_id": "ffffffff" } }],
  ])("is not shared with %s that has the same home folder", async (_, system, env, other) => {
    const own = { ...system, files: { "/etc/machine-id": "one" } };
    const repo = repoOn(own, bsdTools);
    const { pid, supervisor } = await started(repo);
    await kill(repo, supervisor);
    const facts = { ...own, ...other, files: { ...own.files, ...other.files } };
    const { events } = await repo.start(["log"], { env: { ...pretending(repo, facts), ...env } }).done;
    await repo.start(["status"], { env: { ...pretending(repo, facts), ...env } }).done;
    expect(events.map(({ type }) => type)).not.toContain("turn.ended");
    expect(isRunning(repo, pid)).toBe(true);
  });

  test.runIf(isLinux)("is found by the lease after both a new name and a reboot", async () => {
    const repo = repoOn({ hostname: "at-home" });
    const { id, pid, supervisor } = await started(repo, "4s");
    await kill(repo, supervisor, pid);
    const rebooted = { hostname: "at-work", files: { "/proc/sys/kernel/random/boot_id": "ffffffff" } };
    Object.assign(repo.env, pretending(repo, rebooted));
    await until(async () => (await repo.ambit("status")) && (await repo.events("turn.ended")).length > 0);
    expect(await repo.events("turn.continued")).toMatchObject([{ subject: id }]);
  });

  test("is made again if its file is damaged, and is not needed if it cannot be stored", async () => {
    const repo = repoOn({});
    await repo.run("Edit a", ["-w", "a"], "echo 1 > a").done;
    const folder = join(repo.env.HOME, ".local/state/ambit-machine");
    const [name] = readdirSync(folder);
    writeFileSync(join(folder, name), "{");
    expect(await repo.run("Edit a", ["-w", "a"], "echo 2 > a").done).toMatchObject({ outcome: "landed" });
    expect(JSON.parse(repo.read(name, folder))).toMatchObject({ id: expect.any(String) });
    const env = { XDG_STATE_HOME: "/dev/null" };
    expect(await repo.run("Edit a", ["-w", "a"], "echo 3 > a", { env }).done).toMatchObject({ outcome: "landed" });
  });
});

describe("doctor", () => {
  const finding = async (repo, name) => (await repo.ambit("doctor")).findings.find((it) => it.name === name);

  test("warns of a repository on a network file system", async () => {
    const repo = repoOn({});
    expect(await finding(repo, "disk")).toBeUndefined();
    const mount = printing(`/dev/disk1s1 on / (apfs, local)\nfiles:/app on ${repo.root} (nfs, nodev)\n`);
    const files = { "/proc/self/mounts": `/dev/vda / ext4 rw 0 0\nfiles:/app ${repo.root} nfs4 rw 0 0\n` };
    for (const facts of [{ files }, mac]) {
      Object.assign(repo.env, pretending(repo, facts, { mount }));
      expect(await finding(repo, "disk")).toMatchObject({
        status: "warning",
        detail: expect.stringMatching(/network file system \(nfs.*SQLite.*AMBIT_STORE/s),
      });
    }
  });

  test("finds a Node that is older than the package asks for", async () => {
    expect(await finding(repoOn({ node: "20.9.0" }), "node")).toMatchObject({
      status: "problem",
      detail: expect.stringContaining("Install Node 20.12"),
    });
  });
});

describe("with folders behind symbolic links, as /tmp and /var are on macOS", () => {
  function linkedRepo(files) {
    const repo = scratchRepo(files);
    const link = join(repo.sandbox, "link");
    symlinkSync(repo.sandbox, link);
    const tmp = join(link, "a-long-name-".repeat(10));
    mkdirSync(tmp);
    const cwd = join(link, "projects", "app");
    Object.assign(repo.env, { HOME: join(link, "home"), AMBIT_HOME: join(link, "ambit"), TMPDIR: tmp, PWD: cwd });
    return { repo, cwd };
  }

  test("a check does not find the checkout's programs through the link", async () => {
    const config = '[checks]\ntest = "! command -v only-here"\n';
    const { repo, cwd } = linkedRepo({ a: "", "tools/only-here": "#!/bin/sh\n", "ambit.toml": config });
    const env = { PATH: `${cwd}/tools:${repo.env.PATH}` };
    expect(await repo.run("Edit a", ["-w", "a"], "echo 1 > a", { cwd, env }).done).toMatchObject({ outcome: "landed" });
  });

  test("one supervisor takes several tasks, whose paths may be given through the link, though TMPDIR is long", async () => {
    const { repo, cwd } = linkedRepo({ a: "", b: "", "ambit.toml": `watch = [".."]\n` });
    for (const name of ["a", "b"]) {
      const script = `touch "$CUES/${name}"; await-cue go; echo 1 > ${name}`;
      const result = await repo.start(["start", name, "-w", join(cwd, name), "--", "sh", "-c", script], { cwd }).done;
      expect(result).toMatchObject({ outcome: "started" });
      await repo.awaitCue(name);
    }
    const supervisors = await repo.events("supervisor.started");
    expect(supervisors.map(({ data }) => Buffer.byteLength(data.socket) < 104)).toEqual([true]);
    repo.cue("go");
    await repo.ambit("wait");
    expect([repo.read("a"), repo.read("b")]).toEqual(["1\n", "1\n"]);
    expect(await repo.ambit("why", join(cwd, "a"))).toMatchObject({ code: 0 });
  });
});
