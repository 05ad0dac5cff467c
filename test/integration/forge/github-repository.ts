import { execFileSync } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addCi } from "./github-ci.js";

/** One repository of the stand-in: a bare one on disk, and its pull requests in memory. */
export function hostedRepository(folder: string, name: string, url: string) {
  const [bare, forked] = [join(folder, "origin.git"), join(folder, "fork.git")];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", HOME: folder };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, ".gitconfig"), "[user]\nname = GitHub\nemail = noreply@example.test\n");
  const run = (cwd, ...args) => execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  const git = (...args) => run(bare, ...args);
  run(folder, "init", "-q", "--bare", "-b", "main", bare);
  let comments = 0;
  let watching: NodeJS.Timeout | undefined;

  const repo = {
    name,
    url,
    pulls: [],
    tip: (branch) => git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`),
    addPull(given) {
      const pull = {
        body: "",
        base: "main",
        ...given,
        number: repo.pulls.length + 1,
        state: "open",
        labels: [],
        comments: [],
        reviews: [],
        changes: [],
      };
      repo.pulls.push(pull);
      return pull;
    },
    addComment: (pull, author, body) => pull.comments[pull.comments.push({ id: ++comments, author, body }) - 1],
    changeLabel(pull, name, removed, by) {
      pull.labels = [...pull.labels.filter((other) => other !== name), ...(removed ? [] : [name])];
      pull.changes.push({ name, removed, by });
    },
    /** What GitHub does by itself after a push to a fork. */
    catchUp() {
      for (const { fork, isForkGone, branch, number } of repo.pulls)
        if (fork && !isForkGone) git("fetch", "-q", forked, `+refs/heads/${branch}:refs/pull/${number}/head`);
    },
    stop: () => clearInterval(watching),
  };

  const pull = (number) => repo.pulls[number - 1];
  const basedOn = (branch) => repo.pulls.filter(({ base, state }) => base === branch && state === "open");
  /** What the people around Ambit do, as for Gitea. */
  const people = {
    ...addCi(repo, bare, git),
    name,
    origin: bare,
    pushUrl: bare,
    fork: () => run(folder, "clone", "-q", "--bare", bare, forked) || forked,
    deleteFork() {
      repo.catchUp();
      for (const one of repo.pulls) one.isForkGone = one.fork;
    },
    openPull: (branch, { title = branch, fork = false, author = fork ? "stranger" : "owner" } = {}) =>
      repo.addPull({ branch, title, fork, author }).number,
    pull,
    pullCount: () => repo.pulls.length,
    merge(number, method, { deleteBranch = false } = {}) {
      const { branch, base, title } = pull(number);
      git("update-ref", `refs/pull/${number}/head`, repo.tip(branch));
      const clone = join(folder, "merging");
      run(folder, "clone", "-q", "-b", base, bare, clone);
      const steps = {
        merge: [["merge", "--no-ff", "-m", title, `origin/${branch}`]],
        squash: [
          ["merge", "--squash", `origin/${branch}`],
          ["commit", "-m", title],
        ],
        rebase: [["cherry-pick", "--no-merges", `${base}..origin/${branch}`]],
      };
      for (const step of [...steps[method], ["push", "origin", base]]) run(clone, ...step);
      rmSync(clone, { recursive: true });
      Object.assign(pull(number), { state: "closed", mergeCommit: repo.tip(base) });
      if (!deleteBranch) return;
      for (const child of basedOn(branch)) child.base = base;
      people.deleteBranch(branch);
    },
    deleteBranch(branch) {
      for (const child of basedOn(branch)) child.state = "closed";
      git("update-ref", "-d", `refs/heads/${branch}`);
    },
    baseOf: (number) => pull(number).base,
    close: (number) => Object.assign(pull(number), { state: "closed" }),
    comments: (number) => pull(number).comments.map(({ body }) => body),
    comment: (as, number, body) => repo.addComment(pull(number), as, body),
    review(author, number, kind, body, lines = []) {
      const state = { comment: "COMMENTED", approve: "APPROVED", change: "CHANGES_REQUESTED", draft: "PENDING" }[kind];
      const onLines = lines.map((line) => ({ ...line, id: ++comments }));
      pull(number).reviews.push({ id: ++comments, author, state, body, onLines });
    },
    labels: (number) => pull(number).labels.toSorted(),
    removeLabel: (as, number, label) => repo.changeLabel(pull(number), label, true, as),
    protect: (branch) =>
      writeFileSync(
        join(bare, "hooks", "update"),
        `#!/bin/sh\n[ "$1" != refs/heads/${branch} ] || { echo "GH006: Protected branch update failed"; exit 1; }\n`,
        { mode: 0o755 },
      ),
    unprotect: () => rmSync(join(bare, "hooks", "update")),
    hook(address, secret) {
      let before = repo.tip("main");
      watching = setInterval(() => {
        const after = repo.tip("main");
        if (after === before) return;
        const body = JSON.stringify({ ref: "refs/heads/main", before, after });
        const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
        const headers = {
          "x-github-event": "push",
          "x-github-delivery": randomUUID(),
          "x-hub-signature-256": signature,
        };
        before = after;
        fetch(address, { method: "POST", headers, body }).catch(() => {});
      }, 250);
    },
  };
  return { repo, people };
}
