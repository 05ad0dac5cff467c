import { createHash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readBlobs } from "../../src/conflicts/worktree/blobs.js";
import { logCommits } from "../../src/git/history.js";
import { mergeTrees } from "../../src/git/merge-tree.js";
import { branchTip, changesBetween, editTree, entryAt, lookUp } from "../../src/git/objects.js";
import { branchOf, isOn, locate } from "../../src/git/repository.js";
import { statusOf } from "../../src/git/status.js";
import { openedRepo, runs } from "../support/parsers.js";
import { hasNewFormats, writeFiles } from "../support/repo.js";

// Names are made of what git's own formats use to set fields apart.
const pieces = ["a", "1", " ", "\t", "\n", "\r", '"', "\\", ":", "*", "-", "é", "\u2028", "\u00a0", " -> ", " missing"];
const name = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 }).map((list) => list.join(""));
// No file is named like a folder.
const path = fc.tuple(fc.option(name), name).map(([folder, file]) => (folder ? `${folder}d/${file}` : file));
const paths = fc.uniqueArray(path, { minLength: 1, maxLength: 8 });
const file = fc.record({ mode: fc.constantFrom("100644", "100755", "120000"), text: name });
const blobId = (text) =>
  createHash(hasNewFormats ? "sha256" : "sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
const entry = (it) => it && { mode: it.mode, id: blobId(it.text) };
const byPath = (list) => list.toSorted((a, b) => (a.path < b.path ? -1 : 1));
const withEach = (extra) =>
  paths.chain((list) => fc.tuple(...list.map((path) => fc.record({ path: fc.constant(path), ...extra }))));
const side = (rows, key) => new Map(rows.filter((row) => row[key]).map((row) => [row.path, row[key]]));
const maybeFile = fc.option(file, { nil: undefined, freq: 3 });

test("the changes between two trees are those that were made, and editing the one by them gives the other", async () => {
  const { repo, git, commit } = openedRepo();
  const property = fc.asyncProperty(withEach({ before: maybeFile, after: maybeFile }), async (rows) => {
    const [from, to] = ["before", "after"].map((key) => commit(`refs/${key}`, side(rows, key)));
    const made = rows
      .map(({ path, before, after }) => ({ path, before: entry(before), after: entry(after) }))
      .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
    const changes = await changesBetween(git, from, to);
    expect(byPath(changes)).toEqual(byPath(made));
    const edits = changes.map(({ path, after }) => ({ path, entry: after }));
    expect(await editTree(git, from, edits)).toBe(repo.tip(`${to}^{tree}`));
  });
  await fc.assert(property, runs(15));
});

test("a file is found and read by its name, and one that is absent does not shift the others", async () => {
  const { git, commit } = openedRepo();
  const property = fc.asyncProperty(withEach({ file: maybeFile }), async (rows) => {
    const id = commit("refs/files", side(rows, "file"));
    const names = rows.map(({ path }) => `${id}:${path}`);
    const blobs = await readBlobs(git, names);
    expect(names.map((name) => blobs.get(name)?.text)).toEqual(rows.map(({ file }) => file?.text));
    expect((await lookUp(git, names)).map((found) => found?.id)).toEqual(rows.map(({ file }) => entry(file)?.id));
    expect(await entryAt(git, id, rows[0].path)).toEqual(entry(rows[0].file));
  });
  await fc.assert(property, runs(15));
});

test("a merge names exactly the files that conflict, each with its stages", async () => {
  const { git, commit } = openedRepo();
  // For each fate: the base, the current and the incoming text, and what git calls the conflict.
  const fates = {
    same: ["o", "o", "o"],
    one: ["o", "c", "o"],
    apart: ["1\n2\n3\n4\no", "c\n2\n3\n4\no", "1\n2\n3\n4\ni"],
    both: ["o", "c", "i", "CONFLICT (contents)"],
    added: [undefined, "c", "i", "CONFLICT (contents)"],
    deleted: ["o", "c", undefined, "CONFLICT (modify/delete)"],
  };
  const property = fc.asyncProperty(withEach({ fate: fc.constantFrom(...Object.keys(fates)) }), async (picked) => {
    const rows = picked.map(({ path, fate }, at) => {
      // Unlike all other files, so that git sees no rename.
      const own = (text) => text && { mode: "100644", text: `${`${at}\n`.repeat(200)}-\n${text}\n` };
      return {
        path,
        fate,
        1: own(fates[fate][0]),
        2: own(fates[fate][1]),
        3: own(fates[fate][2]),
        type: fates[fate][3],
      };
    });
    const [base, current, incoming] = [1, 2, 3].map((stage) => commit(`refs/side${stage}`, side(rows, stage)));
    const merge = await mergeTrees(git, base, `${current}^{tree}`, `${incoming}^{tree}`);
    const conflicts = byPath(rows.filter(({ type }) => type));
    expect(merge.clean).toBe(conflicts.length === 0);
    expect(byPath(merge.messages.map(({ type, paths }) => ({ path: paths.join("\0"), type })))).toEqual(
      conflicts.map(({ path, type }) => ({ path, type })),
    );
    expect(new Set(merge.stages)).toEqual(
      new Set(
        conflicts.flatMap((row) =>
          [1, 2, 3].flatMap((stage) => (row[stage] ? { path: row.path, stage, ...entry(row[stage]) } : [])),
        ),
      ),
    );
    const merged = rows.filter(({ fate }) => ["apart", "both", "added"].includes(fate));
    expect(merge.bothChanged.toSorted()).toEqual(merged.map(({ path }) => path).toSorted());
  });
  await fc.assert(property, runs(15));
});

test("the status gives each file the state that it was put in", async () => {
  const { repo, git, commit } = openedRepo();
  const property = fc.asyncProperty(
    withEach({ state: fc.constantFrom(" M", " D", "??", "A ", "clean") }),
    async (rows) => {
      const tracked = rows.filter(({ state }) => !["??", "A "].includes(state));
      const id = commit("refs/files", new Map(tracked.map(({ path }) => [path, { text: "old" }])));
      repo.sh(`git clean -fdq; git reset -q --hard ${id}`);
      for (const { path, state } of rows.filter(({ state }) => state !== "clean")) {
        if (state === " D") rmSync(join(repo.root, path));
        else writeFiles(repo.root, { [path]: "changed" });
        if (state === "A ") repo.git("--literal-pathspecs", "add", "--", path);
      }
      expect(byPath(await statusOf(git, ["--untracked-files=all"]))).toEqual(
        byPath(rows.filter(({ state }) => state !== "clean")),
      );
    },
  );
  await fc.assert(property, runs(15));
});

test("the log gives each commit its own author, subject and task", async () => {
  const { git, commit } = openedRepo();
  const word = fc
    .array(fc.constantFrom("a", "%n", "é", "\u2028", ": ", "\t", "Ambit-Task: t-no"))
    .map((list) => `x${list.join("")}x`);
  const entries = fc.record({
    subject: word,
    body: name,
    task: fc.option(fc.constant("t-4f7k2m"), { nil: undefined }),
  });
  const property = fc.asyncProperty(fc.array(entries, { minLength: 1, maxLength: 3 }), word, async (made, author) => {
    let parent = "";
    const expected = made.map(({ subject, body, task }) => {
      const message = `${subject}\n\nBody ${body}\n\n${task ? `Ambit-Task: ${task}` : "The end."}\n`;
      parent = commit("refs/log", new Map(), { parent, message, author });
      return { commit: parent, author, date: expect.stringMatching(/^2023-11-14T22:13:20/), subject, task };
    });
    expect(await logCommits(git, "refs/log", [], 10)).toEqual(expected.reverse());
  });
  await fc.assert(property, runs(10));
});

test("a setting is read as it was written, and is on when git says so", async () => {
  const { repo } = openedRepo();
  const values = fc.oneof(
    name,
    fc.constantFrom("true", "YES", "On", "1", "2", "-1", "01", "0x1", "1k", "0", "00", "0k", "off", ""),
  );
  const property = fc.asyncProperty(values, async (value) => {
    repo.git("config", "--", "some.Section.Key", value);
    const { settings } = await locate(repo.root);
    expect(settings.get("some.Section.key")).toBe(value);
    const said = repo.sh("git config --type=bool some.Section.Key || echo neither");
    if (said !== "neither") expect(String(isOn(settings, "some.Section.key"))).toBe(said);
  });
  await fc.assert(property, runs(30));
});

test("a repository is located from any folder, whatever the names on the way", async () => {
  const { repo } = openedRepo();
  let count = 0;
  const property = fc.asyncProperty(name, name, async (outer, inner) => {
    const top = join(repo.sandbox, String(count++), outer);
    mkdirSync(join(top, inner), { recursive: true });
    repo.sh("git init -q", top);
    const gitDir = join(top, ".git");
    expect(await locate(join(top, inner))).toMatchObject({ top, gitDir, commonDir: gitDir, prefix: inner });
  });
  await fc.assert(property, runs(20));
});

test("a branch is known by its whole name", async () => {
  const { repo, git } = openedRepo();
  const branches = fc.array(fc.constantFrom("a", "é", "\u00a0", "\u2028", '"', "%", "#", "(", "a/b"), {
    minLength: 1,
    maxLength: 3,
  });
  const tip = { commit: repo.tip(), tree: repo.tip("main^{tree}") };
  const property = fc.asyncProperty(branches, async (parts) => {
    const branch = parts.join("");
    repo.git("checkout", "-q", "-b", branch);
    const found = [
      await branchOf({ path: repo.root, gitDir: join(repo.root, ".git") }),
      await branchTip(git, `refs/heads/${branch}`),
    ];
    repo.git("checkout", "-q", "main");
    repo.git("branch", "-D", branch);
    expect(found).toEqual([branch, tip]);
  });
  await fc.assert(property, runs(20));
});
