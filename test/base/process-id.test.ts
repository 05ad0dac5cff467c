import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import { expect, test } from "vitest";
import { identify, isDead, isOnThisHost, isSameProcess, signalGroup } from "../../src/base/processes.js";

const own = identify(process.pid);
const { machine: _, ...released } = own;
const { pid: ended } = spawnSync("true");
const renamed = (id) => ({ ...id, host: id.host.replace(hostname(), "an-earlier-name") });

test("a process that the first release recorded under the host name is known, also after a change of name", () => {
  for (const id of [released, renamed(released), renamed(own)])
    expect([isOnThisHost(id), isDead(id), isSameProcess(id, own)]).toEqual([true, false, true]);
  for (const id of [released, renamed(own)]) expect(isDead({ ...id, pid: ended })).toBe(true);
});

test("a process of another container or another machine is never dead, and never signalled", () => {
  const others = [
    { ...own, host: `${hostname()} pid:[1]` },
    { ...renamed(own), machine: ":another" },
    { ...renamed(released), started: "ffffffff/1" },
  ];
  for (const id of others) expect([isDead({ ...id, pid: ended }), signalGroup(id, 0)]).toEqual([false, false]);
});

test("a process whose start was not learnt is dead only when its pid is free", () => {
  expect([process.pid, ended].map((pid) => isDead({ ...own, pid, started: "" }))).toEqual([false, true]);
});
