import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { programs } from "../../support/postgres.js";
import { writeFiles } from "../../support/repo.js";
import { scratchTeam, sharedServer } from "./team.js";

// Each release leaves a team's database here, with its remote and one clone's team.json. They are never edited.
// To add this checkout's: AMBIT_VERSION=1.2.3 npm run test:integration postgres/fixtures
const folder = fileURLToPath(new URL("../../fixtures/teams", import.meta.url));
const server = sharedServer();
const membership = ".git/ambit/team.json";

if (process.env.AMBIT_VERSION) {
  test("a team is written down", async () => {
    const url = await server.postgres.database();
    const { repo, machine, onRemote } = scratchTeam(url);
    const [one, two] = [machine("one"), machine("two")];
    await one.run("Land", ["-w", "a.txt"], "echo landed > a.txt").done;
    await one.run("Wait for review", ["-w", "a.txt", "--land", "review"], "echo reviewed >> a.txt").done;
    await two.run("Stray", ["-w", "b.txt"], "echo declared > b.txt; echo stray > c.txt").done;
    const dump = execFileSync(join(programs(), "pg_dump"), ["--inserts", "--no-owner", url], { encoding: "utf8" });
    const neutral = (text) =>
      text.replaceAll(repo.sandbox, "/nonexistent").replace(/"started":"\w+\//g, '"started":"00000000/');
    const write = (ending, text) =>
      writeFileSync(join(folder, `${process.env.AMBIT_VERSION}.${ending}`), text, { flag: "wx" });
    write("sql", neutral(dump.replace(/^(--.*|\\.*|)\n/gm, "")));
    write("fast-export", `${onRemote("fast-export", "--all")}\n`);
    write("team", neutral(repo.read(membership, one.root)));
    expect((await two.ambit("status")).tasks).toHaveLength(3);
  });
}

test.each(readdirSync(folder).flatMap((name) => /^(.*)\.sql$/.exec(name)?.[1] ?? []))(
  "the team of %s opens whole, and its open tasks go on",
  async (version) => {
    const { postgres } = server;
    const file = (ending) => join(folder, `${version}.${ending}`);
    const url = await postgres.database();
    await postgres.query(readFileSync(file("sql"), "utf8"), url);
    const stored = await postgres.query("select type, data from ambit.events order by seq", url);
    const { repo, remote, machine, onRemote } = scratchTeam(url);
    repo.sh(`git fast-import --quiet --force < '${file("fast-export")}'`, remote);
    const one = machine("one");
    writeFiles(one.root, { [membership]: readFileSync(file("team"), "utf8") });

    const { events } = await one.ambit("log", "-n", "100000");
    expect(events.slice(0, stored.length).map(({ type, data }) => [type, data])).toEqual(
      stored.map(({ type, data }) => [type, JSON.parse(data)]),
    );
    expect((await one.ambit("doctor")).findings).toContainEqual(
      expect.objectContaining({ name: "journal", status: "ok" }),
    );
    const { tasks } = await one.ambit("status", "--all");
    const named = (intent) => tasks.find((task) => task.intent === intent);
    expect(["Land", "Wait for review", "Stray"].map(named)).toMatchObject([
      { phase: "landed", machine: "one-box" },
      { phase: "proposed", machine: "one-box" },
      { phase: "held", machine: "two-box" },
    ]);
    // This clone has neither the workspace nor the saved work.
    expect((await one.ambit("check", named("Wait for review").id)).code).toBe(0);
    expect((await one.ambit("land", named("Wait for review").id)).outcome).toBe("landed");
    expect((await one.ambit("trim", named("Stray").id)).outcome).toBe("landed");
    expect(onRemote("grep", "-h", "", "main")).toBe("landed\nreviewed\ndeclared");
  },
);
