import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openAmbit } from "../../../src/index.js";
import { writeFiles } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();
const team = () => scratchTeam(server.postgres.url);
const alone = (clone, ...args) => clone.start(args, { env: { AMBIT_STORE: "" } }).done;

/** Runs the git command that an error's first hint ends with. */
const follow = (clone, { hints }) => clone.git(...hints[0].split(": git ")[1].split(" "));

test("a program that opened Ambit before its clone joined the team grants nothing from the clone's own store", async () => {
  const { repo, remote } = team();
  repo.git("remote", "add", "origin", remote);
  vi.stubEnv("AMBIT_HOME", join(repo.sandbox, "workspaces"));
  const ambit = await openAmbit({ cwd: repo.root });
  onTestFinished(() => ambit.close().finally(vi.unstubAllEnvs));
  expect((await repo.start(["status"], { env: { AMBIT_STORE: server.postgres.url } }).done).outcome).toBe("ok");
  await expect(ambit.claim({ intent: "Unseen", write: ["a.txt"] })).rejects.toMatchObject({ code: "no-store" });
  rmSync(join(repo.root, ".git/ambit/team.json"));
  expect((await repo.ambit("claim", "Alone again", "-w", "a.txt")).outcome).toBe("granted");
});

test("another database is refused, and another spelling of the same one is not", async () => {
  const one = team().machine("one");
  await one.claim("Edit a", ["-w", "a.txt"]);
  const claimIn = (AMBIT_STORE) => one.start(["claim", "Again", "-w", "a.txt"], { env: { AMBIT_STORE } }).done;
  expect((await claimIn(await server.postgres.database())).error.code).toBe("other-store");
  expect((await claimIn(server.postgres.url.replace("127.0.0.1", "localhost"))).outcome).toBe("not-granted");
});

test("a remote that lacks the repository's name is refused untouched, and the hint takes the tasks along", async () => {
  const { repo, remote, machine } = team();
  const one = machine("one");
  const { id } = await one.claim("Edit a", ["-w", "a.txt"], { "a.txt": "new\n" });
  const moved = join(repo.sandbox, "moved.git");
  repo.git("clone", "-q", "--bare", remote, moved);
  one.git("remote", "set-url", "origin", moved);
  const { error } = await one.ambit("land", id);
  expect([error.code, repo.git("-C", moved, "for-each-ref", "refs/ambit")]).toEqual(["other-repository", ""]);
  follow(one, error);
  expect((await one.ambit("land", id)).outcome).toBe("landed");
  expect(repo.git("-C", moved, "show", "main:a.txt")).toBe("new");
});

test("a name that was deleted on the remote and made anew is explained, and can be put back", async () => {
  const { machine, onRemote } = team();
  const one = machine("one");
  const { id } = await one.claim("Edit a", ["-w", "a.txt"], { "a.txt": "new\n" });
  onRemote("update-ref", "-d", "refs/ambit/repository");
  await machine("two").ambit("status");
  const { error } = await one.ambit("land", id);
  expect(error.code).toBe("other-repository");
  follow(one, error);
  expect((await one.ambit("land", id)).outcome).toBe("landed");
});

test("a clone that was moved to another disk keeps its tasks, and a copy does not get them", async () => {
  const { repo, machine } = team();
  const one = machine("one");
  const { id } = await one.claim("Edit a", ["-w", "a.txt"], { "a.txt": "new\n" });
  repo.sh(`cp -a '${one.root}' '${one.root}-copy'; cp -a '${one.root}' '${one.root}-moved'`);
  expect((await one.start(["check", id], { cwd: `${one.root}-copy` }).done).error.code).toBe("other-machine");
  rmSync(one.root, { recursive: true });
  expect((await one.start(["land", id], { cwd: `${one.root}-moved` }).done).outcome).toBe("landed");
});

test("a move-store that was killed, and then overtaken by another clone, leaves the old store usable", async () => {
  const { repo, machine } = team();
  const one = machine("one");
  const flags = ["-w", "a.txt", "--land", "review"];
  const { task } = await alone(one, "run", "Open", ...flags, "--", "sh", "-c", "echo open > a.txt");
  writeFiles(one.root, { ".git/hooks/pre-push": '#!/bin/sh\ntouch "$CUES/pushing"; await-cue push\n' });
  const move = one.start(["move-store"]);
  await repo.awaitCue("pushing");
  move.child.kill("SIGKILL");
  repo.cue("push");
  await move.done;
  await machine("two").claim("Edit b", ["-w", "b.txt"]);
  expect((await one.ambit("move-store")).error.code).toBe("has-history");
  expect((await alone(one, "land", task.id)).outcome).toBe("landed");
  expect((await one.ambit("status")).tasks.map(({ intent }) => intent)).toEqual(["Edit b"]);
});
