import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, isBusy } from "../../src/store/sqlite.js";
import { gitTrap } from "../support/git-trap.js";
import { gatedRepo, scripted } from "../support/queue.js";
import { until } from "../support/repo.js";

export const large = "0123456789abcde\n".repeat(4096);

/** A task that edits, adds and deletes, on a target that has moved since it began. */
export async function scene(settings = "") {
  const repo = gatedRepo({ "edited.txt": "old\n", "deleted.txt": "old\n" }, settings);
  const task = await scripted(repo, "echo new > edited.txt; rm deleted.txt; mkdir added");
  repo.write({ "added/large.txt": large }, task.workspace);
  return { repo, task };
}

export async function trapped(repo, task, words, script) {
  const landing = repo.start(["land", task.id], { env: gitTrap(repo, words, script) });
  await repo.awaitCue("trapped");
  return landing;
}

/** SIGSTOP, between two heartbeats: inside a transaction it would hold the store itself until it goes on. */
export function suspend(repo, { child }) {
  return until(async () => {
    child.kill("SIGSTOP");
    await sleep(50);
    const store = connect(join(repo.root, ".git/ambit/store.sqlite"), 1000);
    try {
      store.exec("begin immediate");
      return true;
    } catch (error) {
      if (!isBusy(error)) throw error;
      child.kill("SIGCONT");
      return false;
    } finally {
      store.close();
    }
  });
}

export const before = 'pause; real "$@"';
export const after = 'real "$@"; pause';
/** Passes the commands of a ref transaction on, and pauses before the last. */
export const beforeCommit = 'while read -r line; do [ "$line" != commit ] || pause; echo "$line"; done | real "$@"';
export const afterCommit = `real "$@" | while read -r line; do [ "$line" != "commit: ok" ] || pause; echo "$line"; done`;
