import { expect, test } from "vitest";
import { webhooks } from "../../src/server/webhooks.js";

// GitHub's documented test vector.
const secret = "It's a Secret to Everybody";
const signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";

function serving(key) {
  const scans = [];
  const { routes } = webhooks(key, () => new Promise((finish) => scans.push(finish)));
  const deliver = async (id, { body = "Hello, World!", event = "push", signed = signature } = {}) => {
    const headers = { "x-github-event": event, "x-github-delivery": id, "x-hub-signature-256": signed };
    return (await routes.request("/v1/webhooks/github", { method: "POST", body, headers })).status;
  };
  return { scans, deliver };
}

test("only a signed delivery of a push or a pull request starts a scan", async () => {
  const { scans, deliver } = serving(secret);
  for (const wrong of [{ body: "Hello, World?" }, { body: "" }, { signed: "" }, { signed: "sha256=00" }])
    expect(await deliver("1", wrong)).toBe(401);
  expect(await serving(undefined).deliver("1")).toBe(503);
  expect([await deliver("2", { event: "ping" }), scans.length]).toEqual([200, 0]);
  expect([await deliver("1"), scans.length]).toEqual([202, 1]);
});

test("it answers while a scan runs, ignores a repeat, and lets the deliveries meanwhile share one scan", async () => {
  const { scans, deliver } = serving(secret);
  expect([await deliver("1"), await deliver("1"), await deliver("2"), await deliver("3"), scans.length]).toEqual([
    202, 200, 202, 202, 1,
  ]);
  for (const index of [0, 1]) {
    scans[index]();
    await new Promise(setImmediate);
  }
  expect(scans).toHaveLength(2);
});
