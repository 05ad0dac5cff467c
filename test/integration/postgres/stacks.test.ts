import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { lines } from "../../app/sync/support.js";
import { until, writeFiles } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

const server = sharedServer();

function stackTeam() {
  const team = scratchTeam(server.postgres.url, { "f.txt": lines("one", "two", "three") });
  const { repo, onRemote } = team;
  const edit = (task, from, to) =>
    writeFiles(task.workspace, { "f.txt": repo.read("f.txt", task.workspace).replace(from, to) });
  return {
    ...team,
    edit,
    /** Claims `f.txt` by hand, replaces a word in it, and proposes that for review. */
    async proposed(clone, name, from, to) {
      const task = await clone.claim(name, ["--name", name, "-w", "f.txt", "--stack", "--land", "review"]);
      edit(task, from, to);
      expect(await clone.ambit("propose", name)).toMatchObject({ outcome: "proposed" });
      return task;
    },
    subjects: () => onRemote("log", "--reverse", "--format=%s", "main").split("\n").slice(1),
    landed: () => `${onRemote("show", "main:f.txt")}\n`,
  };
}

test.each(["parent", "child"])(
  "a child follows a parent from another clone, and the %s's clone lands both",
  async (by) => {
    const { repo, machine, proposed, edit, subjects, landed, proposals } = stackTeam();
    const clones = { parent: machine("one"), child: machine("two") };
    const a = await proposed(clones.parent, "a", "one", "A");
    const b = await proposed(clones.child, "b", "two", "B");
    expect([b.parents, repo.read("f.txt", b.workspace)]).toEqual([[a.id], lines("A", "B", "three")]);
    expect((await clones.parent.ambit("diff", "b")).diff.match(/^[+-]\w.*/gm)).toEqual(["-two", "+B"]);
    expect(await clones.parent.ambit("land", "b")).toMatchObject({ code: 0, outcome: "queued" });

    edit(a, "A", "A2");
    await clones.parent.ambit("propose", "a");
    await clones.child.ambit("wait", "b");
    expect(repo.read("f.txt", b.workspace)).toBe(lines("A2", "B", "three"));
    expect(await clones[by].ambit("land", "a")).toMatchObject({ outcome: "landed" });
    expect([subjects(), landed(), proposals()]).toEqual([["a", "b"], lines("A2", "B", "three"), ""]);
  },
);

test("a cleared child lands with a changed parent while its own clone runs nothing", async () => {
  const { machine, proposed, edit, subjects, landed } = stackTeam();
  const [one, two] = [machine("one"), machine("two")];
  const a = await proposed(one, "a", "one", "A");
  await proposed(two, "b", "two", "B");
  await two.ambit("land", "b");
  edit(a, "A", "A2");
  await one.ambit("propose", "a");
  expect(await one.ambit("land", "a")).toMatchObject({ outcome: "landed" });
  expect([subjects(), landed()]).toEqual([["a", "b"], lines("A2", "B", "three")]);
});

test.each(["parent", "child"])(
  "after a release, the %s's clone lands the child without the parent's lines",
  async (by) => {
    const { machine, proposed, subjects, landed } = stackTeam();
    const clones = { parent: machine("one"), child: machine("two") };
    await proposed(clones.parent, "a", "one", "A");
    await proposed(clones.child, "b", "two", "B");
    await clones.child.ambit("land", "b");
    await clones.parent.ambit("release", "a");
    // This takes the parent's proposal off the remote.
    await clones.parent.ambit("gc");
    expect(subjects()).toEqual([]);
    expect(await clones[by].ambit("land", "b")).toMatchObject({ outcome: "needs-person" });
    expect(await clones[by].ambit("land", "b")).toMatchObject({ outcome: "landed" });
    expect([subjects(), landed()]).toEqual([["b"], lines("one", "B", "three")]);
  },
);

test("a parent's turn waits for its child's on another machine", async () => {
  const { repo, machine, subjects, landed } = stackTeam();
  const [one, two] = [machine("one"), machine("two")];
  const replace = (from, to) => `sed 's/^${from}$/${to}/' f.txt > "$CUES/$$"; cat "$CUES/$$" > f.txt`;
  const start = (clone, name, script, ...flags) =>
    clone.ambit("start", name, "--name", name, "-w", "f.txt", ...flags, "--", "sh", "-ec", script);
  await start(one, "a", `${replace("A", "A2")}; ${replace("one", "A")}`, "--land", "review");
  await start(two, "b", `touch "$CUES/began"; await-cue go; ${replace("two", "B")}`);
  await repo.awaitCue("began");
  await one.ambit("tell", "a", "Make it A2");
  await until(async () => (await one.events("turn.waiting")).length > 0);
  expect(await one.events("turn.started")).toHaveLength(2);
  repo.cue("go");
  expect((await two.ambit("wait", "a", "b")).results.map(({ outcome }) => outcome)).toEqual(["proposed", "queued"]);
  await two.ambit("land", "a");
  expect((await two.ambit("wait", "b")).outcome).toBe("landed");
  expect([subjects(), landed()]).toEqual([["a", "b"], lines("A2", "B", "three")]);
});

/** Options for a command whose fetch of a proposal waits for the cue `go`. */
function withSlowFetch(repo) {
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const script = `case "$*" in *fetch*refs/ambit/proposals/*) touch "$CUES/fetching"; await-cue go ;; esac`;
  repo.write({ "slow/git": `#!/bin/sh\n${script}\nexec '${git}' "$@"\n` }, repo.sandbox);
  return { env: { PATH: [join(repo.sandbox, "slow"), repo.env.PATH].join(delimiter) } };
}

test("a request starts on the target if its parent lands while that proposal is being fetched", async () => {
  const { repo, machine, proposed } = stackTeam();
  const [one, two] = [machine("one"), machine("two")];
  await proposed(one, "a", "one", "A");
  const claim = two.start(["claim", "b", "-w", "f.txt", "--stack"], withSlowFetch(repo));
  await repo.awaitCue("fetching");
  await one.ambit("land", "a");
  repo.cue("go");
  const granted = await claim.done;
  expect(granted).toMatchObject({ outcome: "granted", task: { parents: [] } });
  expect(repo.read("f.txt", granted.task.workspace)).toBe(lines("A", "two", "three"));
});

test("a child is checked on the target if its parent lands while a newer proposal is being fetched", async () => {
  const { repo, machine, proposed, edit } = stackTeam();
  const [one, two] = [machine("one"), machine("two")];
  const a = await proposed(one, "a", "one", "A");
  const b = await two.claim("b", ["-w", "f.txt", "--stack"]);
  edit(b, "two", "B");
  edit(a, "A", "A2");
  await one.ambit("propose", "a");
  const check = two.start(["check", b.id], withSlowFetch(repo));
  await repo.awaitCue("fetching");
  await one.ambit("land", "a");
  repo.cue("go");
  expect(await check.done).toMatchObject({ outcome: "ok" });
});
