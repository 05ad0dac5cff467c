import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { scratchRepo, until } from "../support/repo.js";
import { served } from "./served.js";

test("a request with a key is carried out once, and its outcome can be read later, also from the next server", async () => {
  const repo = scratchRepo();
  const { card } = await repo.run("Stray", ["-w", "a.txt"], "touch a.txt b.txt").done;
  const { get, post, running } = await served(repo);
  const key = randomUUID();
  expect(await get(`/v1/actions/${key}`)).toMatchObject({ status: 404, error: { code: "no-such-action" } });
  const release = (key) => post(`/v1/cards/${card.id}/answer`, { action: "release" }, { "Idempotency-Key": key });
  expect((await release("short")).status).toBe(400);
  const first = await release(key);
  expect(first).toMatchObject({ status: 200, task: { phase: "released" } });
  expect(await release(key)).toEqual(first);
  running.child.kill("SIGKILL");
  expect(await (await served(repo)).get(`/v1/actions/${key}`)).toEqual(first);
});

test("a long action gives its outcome when it ends, and one whose server was killed says so", async () => {
  const repo = scratchRepo({ "ambit.toml": '[checks]\ntest = "await-cue go; false"\n' });
  const { get, post, running } = await served(repo);
  const allow = async (name) => {
    const { card } = await repo.run(name, ["-w", name], `touch ${name} ${name}.stray`).done;
    const key = randomUUID();
    expect((await post(`/v1/cards/${card.id}/answer`, { action: "allow" }, { "Idempotency-Key": key })).status).toBe(
      202,
    );
    expect((await get(`/v1/actions/${key}`)).status).toBe(202);
    return `/v1/actions/${key}`;
  };
  const failing = await allow("a");
  repo.cue("go");
  await until(async () => (await get(failing)).outcome === "check-failed");

  repo.sh('rm "$CUES/go"');
  const cut = await allow("b");
  running.child.kill("SIGKILL");
  repo.cue("go");
  expect((await (await served(repo)).get(cut)).error.code).toBe("interrupted");
});
