import { expect, test } from "vitest";
import { Git } from "../../src/git/git.js";
import { changesBetween } from "../../src/git/objects.js";
import { rollBack } from "../../src/landing/targets/roll-back.js";
import { hasNewFormats, scratchRepo } from "../support/repo.js";
import { unprivilegedRepo } from "../support/unprivileged.js";

const files = { a: "old\n", "dir/f": "old\n", "dir/gone": "old\n", z: "old\n" };
const refFiles = [
  [".git/refs/heads", "555"],
  [".git/logs/HEAD", "444"],
  [".git/logs/refs/heads/main", "444"],
];

test("a checkout that cannot be written is left untouched, and the task lands once it can be", () => {
  const repo = unprivilegedRepo(files);
  const inodes = () => repo.sh("ls -i a dir/f dir/gone z");
  const before = inodes();
  repo.sh("chmod 555 dir");
  const first = repo.run(["a", "dir", "z"], "for f in a dir/f z; do echo new > $f; done; rm dir/gone");
  expect(first).toMatchObject({ code: 23, paths: ["dir/f", "dir/gone"] });
  expect(repo.run(["other"], "touch other").outcome).toBe("landed");
  repo.sh("chmod 755 dir");

  for (const [path, mode] of [
    ["dir", "0"],
    ["dir", "444"],
    ["dir/f", "0"],
    [".", "555"],
    [".git", "555"],
    ...(hasNewFormats ? [[".git/reftable", "555"]] : refFiles),
  ]) {
    repo.sh(`chmod ${mode} ${path}`);
    expect(repo.ambit("land", first.task.id), `${path} ${mode}`).toMatchObject({ code: 23 });
    repo.sh(`chmod u=rwX ${path}; [ ! -d ${path} ] || chmod 755 ${path}`);
    expect([repo.sh("git status --short"), inodes()]).toEqual(["", before]);
  }
  expect(repo.ambit("land", first.task.id).outcome).toBe("landed");
});

test("a filter that fails halfway through the checkout costs no file", async () => {
  const repo = scratchRepo({ ...files, ".gitattributes": "z filter=picky\n" });
  const { id } = await repo.claim("Edit", ["-w", "a", "-w", "z", "-w", "new"], { a: "new\n", "new/f": "", z: "new\n" });
  repo.sh(
    "git config filter.picky.clean cat; git config filter.picky.smudge false; git config filter.picky.required 1",
  );
  expect((await repo.ambit("land", id)).code).toBe(23);
  expect([repo.sh("git status --short"), repo.read("z"), repo.sh("ls")]).toEqual(["", "old\n", "a\ndir\nz"]);
});

test("a move that is killed every time gives its task an error, and does not block the queue", async () => {
  const repo = scratchRepo({ ...files, ".gitattributes": "z filter=fatal\n" });
  const { id } = await repo.claim("Edit", ["-w", "a", "-w", "z"], { a: "new\n", z: "new\n" });
  const smudge =
    'text=$(cat); case "$text $(ps -o args= -p $PPID)" in new*read-tree*) kill -9 $PPID;; esac; echo $text';
  repo.git("config", "filter.fatal.smudge", smudge);
  expect((await repo.ambit("land", id)).outcome).toBe("error");
  expect(repo.sh("git status --short")).toBe("");
  expect((await repo.run("Other", ["-w", "other"], "touch other").done).outcome).toBe("landed");
});

test("a roll-back can be repeated, keeps the user's edit, and deletes no file that it cannot restore", async () => {
  const repo = scratchRepo({ ...files, ".gitattributes": "z filter=picky\n", mode: "same\n" });
  const from = repo.tip();
  repo.sh("rm -r dir; echo file > dir; chmod +x mode");
  const to = repo.commit({ a: "new\n", z: "new\n", "added/f": "new\n" });
  const changes = await changesBetween(new Git(repo.root), from, to);
  repo.sh(`git reset -q --soft ${from}; echo mine > a; echo half > .ambit-restoring`);
  const picky = "text=$(cat); [ $text = new ] && echo new";
  repo.sh(
    `git config filter.picky.clean cat; git config filter.picky.smudge '${picky}'; git config filter.picky.required 1`,
  );

  expect(await rollBack(repo.root, changes)).toEqual(["z"]);
  expect([repo.sh("git status --short"), repo.read("z")]).toEqual([" M a\n M z", "new\n"]);
  repo.git("config", "filter.picky.smudge", "cat");
  expect(await rollBack(repo.root, changes)).toEqual([]);
  expect([repo.sh("git status --short"), repo.read("a")]).toEqual([" M a", "mine\n"]);
});
