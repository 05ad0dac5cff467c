import { execFileSync } from "node:child_process";
import { vi } from "vitest";
import { Git } from "../../src/git/git.js";
import { scratchRepo } from "./repo.js";

/** `AMBIT_TEST_RUNS=50` tries fifty times as many cases. */
export const runs = (count: number) => ({ seed: 20_262, numRuns: count * Number(process.env.AMBIT_TEST_RUNS ?? 1) });

/** A scratch repository, with the door to git open on it in this process. */
export function openedRepo() {
  const repo = scratchRepo();
  for (const [name, value] of Object.entries(repo.env)) vi.stubEnv(name, value);
  const feed = (args, input) => execFileSync("git", args, { cwd: repo.root, env: repo.env, input, encoding: "utf8" });

  /** Makes a ref's commit with exactly these files, through fast-import, which shares no format with what is tested. */
  function commit(ref, files, { parent = undefined, message = "Generated", author = "Test" } = {}) {
    const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const quoted = (path) =>
      `"${[...Buffer.from(path)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("")}"`;
    const entries = [...files].map(
      ([path, { mode = "100644", text }]) => `M ${mode} inline ${quoted(path)}\n${data(text)}`,
    );
    const head = `commit ${ref}\ncommitter ${author} <t@example.com> 1700000000 +0000\n${data(message)}`;
    const stream = `${head}${parent ? `from ${parent}\n` : ""}deleteall\n${entries.join("")}`;
    feed(["fast-import", "--quiet", "--force"], stream);
    return repo.git("rev-parse", ref);
  }
  return { repo, git: new Git(repo.root), commit };
}
