import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Clone, Merge } from "./conflicts-clone.js";
import { Table } from "./conflicts-table.js";

const ROWS = {
  merges: "Conflicted merges",
  resolved: "  resolved",
  first: "    on the first attempt",
  equal: "    with the conflicted files as they were committed",
  unresolved: "  left to a person",
  crashed: "  ended in an error",
  attempts: "Attempts",
};

interface Reply {
  outcome?: string;
  card?: { labels: string[]; resolution?: string; attempts: unknown[] };
}

/** Runs the built command so that a real agent resolves each merge. No build or test of the project runs. */
export class AgentRun {
  readonly table = new Table(ROWS);
  readonly #cli = resolve("dist/ambit.cjs");

  constructor(readonly agent: string) {
    if (!existsSync(this.#cli)) throw new Error("Run `npm run build` first.");
  }

  async run(clone: Clone, merges: Iterable<Merge>): Promise<void> {
    const settings = 'setup = ""\n\n[checks]\n';
    writeFileSync(join(clone.root, "ambit.toml"), settings);
    clone.git(["config", "user.name", "Benchmark"]);
    clone.git(["config", "user.email", "benchmark@localhost"]);
    clone.git(["config", "commit.gpgSign", "false"]);
    for (const merge of merges) this.#resolve(clone, merge);
  }

  #resolve(clone: Clone, merge: Merge): void {
    const { table } = this;
    const [branch, incoming] = [`head-${merge.id}`, `base-${merge.id}`];
    clone.git(["branch", branch, merge.current]);
    clone.git(["branch", incoming, merge.incoming]);
    const args = [this.#cli, "resolve", "--branch", branch, "--base", incoming, "--agent", this.agent, "--json"];
    const run = spawnSync(process.execPath, args, { cwd: clone.root, encoding: "utf8", maxBuffer: 2 ** 30 });
    const { outcome, card } = parse(run.stdout);
    const isUnchecked = outcome === "needs-person" && card?.labels.includes("checkpoint:not-checked");
    const resolution = outcome === "resolved" || isUnchecked ? card?.resolution : undefined;

    table.count("merges");
    table.count("attempts", card?.attempts.length ?? 0);
    table.count(resolution ? "resolved" : outcome === "needs-person" ? "unresolved" : "crashed");
    console.error(`${merge.id.slice(0, 10)}: ${resolution ? "resolved" : (outcome ?? run.stderr.trim())}`);
    if (!resolution) return;
    table.count("first", card?.attempts.length === 1);
    table.count(
      "equal",
      merge.paths.every((path) => new Set(clone.versions([resolution, merge.id], path)).size === 1),
    );
  }

  report(): void {
    this.table.print();
  }
}

function parse(stdout: string): Reply {
  try {
    return JSON.parse(stdout);
  } catch {
    return {};
  }
}
