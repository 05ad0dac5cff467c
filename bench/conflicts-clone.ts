import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export interface Merge {
  id: string;
  base: string;
  /** The first parent. */
  current: string;
  incoming: string;
  /** Git's own merge, with markers of a length that no file has. */
  marked: string;
  /** The paths on which git conflicts. */
  paths: string[];
}

export type Side = "current" | "incoming";
export type Piece = string | Record<Side, string>;

/** Splits a file with markers into alternating merged text and hunks. Undefined for a conflict without markers. */
export function piecesOf(marked = ""): Piece[] | undefined {
  const parts = marked.split(/^<{41} [^\n]*\n(.*?)^\|{41} [^\n]*\n.*?^={41}\r?\n(.*?)^>{41} [^\n]*\n/ms);
  if (parts.length === 1) return undefined;
  return parts.flatMap((part, at): Piece[] =>
    at % 3 === 0 ? [part] : at % 3 === 1 ? [{ current: part, incoming: parts[at + 1] as string }] : [],
  );
}

/** A scratch clone that shares a project's objects and does not change the project. It uses no code of Ambit's. */
export class Clone {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "ambit-bench-")));
  readonly root = join(this.scratch, "clone");

  constructor(path: string) {
    this.git(["clone", "-q", "--shared", "--no-checkout", resolve(path), this.root], [0], this.scratch);
    // Without a remote, nothing that runs here can push to the project.
    this.git(["remote", "remove", "origin"]);
    writeFileSync(join(this.scratch, "attributes"), "* conflict-marker-size=41\n");
  }

  /** The merges of two related parents on which git conflicts, among `only` if that is given. */
  *conflictedMerges(only?: Set<string>): Generator<Merge> {
    const settings = [
      "-c",
      "merge.conflictStyle=diff3",
      "-c",
      `core.attributesFile=${join(this.scratch, "attributes")}`,
    ];
    for (const line of this.git(["rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"]).split("\n")) {
      const [id, current, incoming] = line.split(" ");
      if (!id || !current || !incoming || (only && !only.has(id))) continue;
      const merge = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", current, incoming];
      // Git exits with 128 for unrelated histories.
      const [marked, ...paths] = this.git([...settings, ...merge], [0, 1, 128])
        .split("\0")
        .filter(Boolean);
      if (!marked || paths.length === 0) continue;
      yield { id, current, incoming, base: this.git(["merge-base", current, incoming]).trim(), marked, paths };
    }
  }

  /** A file in each of these trees. Each byte is one character, so that any file can be written back as it was. */
  versions(roots: string[], path: string): (string | undefined)[] {
    const input = roots.map((root) => `${root}:${path}\n`).join("");
    let rest = spawnSync("git", ["cat-file", "--batch"], { cwd: this.root, input, maxBuffer: 2 ** 30 }).stdout.toString(
      "latin1",
    );
    return roots.map(() => {
      const start = rest.indexOf("\n") + 1;
      const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(rest.slice(0, start)) ?? [];
      const text = rest.slice(start, start + Number(size));
      rest = rest.slice(size ? start + Number(size) + 1 : start);
      return type === "blob" ? text : undefined;
    });
  }

  /** A tree like `tree`, with these files written, or deleted where there is no text. */
  treeWith(tree: string, files: Map<string, string | undefined>): string {
    const edits = [...files].map(([path, text]) => {
      const name = Buffer.from(JSON.stringify(path)).toString("latin1");
      return text === undefined ? `D ${name}\n` : `M 100644 inline ${name}\ndata ${text.length}\n${text}\n`;
    });
    const start = `commit refs/answer\ncommitter B <b@localhost> 0 +0000\ndata 0\nM 040000 ${tree} ""\n`;
    const input = Buffer.from(`${start}${edits.join("")}ls ""\n`, "latin1");
    const run = spawnSync("git", ["fast-import", "--quiet", "--force"], { cwd: this.root, input, encoding: "utf8" });
    const id = /^040000 tree (\w+)/.exec(run.stdout)?.[1];
    if (run.status !== 0 || !id) throw new Error(`git fast-import: ${run.error ?? run.stderr}`);
    return id;
  }

  git(args: string[], exits = [0], cwd = this.root): string {
    const run = spawnSync("git", args, { cwd, encoding: "utf8", maxBuffer: 2 ** 30 });
    if (!exits.includes(run.status ?? -1)) throw new Error(`git ${args.join(" ")}: ${run.error ?? run.stderr}`);
    return run.stdout;
  }

  close(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
