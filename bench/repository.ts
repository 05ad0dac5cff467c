import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sides } from "../src/conflicts/rules/sides.js";

export interface Merge {
  id: string;
  base: string;
  /** The first parent: the branch that was merged into. */
  incoming: string;
  current: string;
}

/** Blob ids. An id is undefined where the file does not exist. */
export interface Change {
  before: string | undefined;
  after: string | undefined;
}

/** Reads a project's history. What git must write goes to a scratch folder, so the repository does not change. */
export class Repository {
  readonly #scratch = mkdtempSync(join(tmpdir(), "ambit-bench-"));
  readonly #env: NodeJS.ProcessEnv = { ...process.env };
  readonly #path: string;
  readonly #batch;
  readonly #output: AsyncIterator<Buffer>;

  constructor(path: string) {
    this.#path = path;
    const objects = this.#git(["rev-parse", "--path-format=absolute", "--git-path", "objects"]).trim();
    this.#env.GIT_ALTERNATE_OBJECT_DIRECTORIES = objects;
    this.#env.GIT_OBJECT_DIRECTORY = join(this.#scratch, "objects");
    mkdirSync(this.#env.GIT_OBJECT_DIRECTORY);
    this.#batch = spawn("git", ["cat-file", "--batch"], { cwd: path, env: this.#env });
    this.#output = this.#batch.stdout[Symbol.asyncIterator]();
  }

  /** The merges of two related parents that HEAD contains, neither parent being the other's ancestor. */
  *merges(): Generator<Merge> {
    for (const line of this.#git(["rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"]).split("\n")) {
      const [id, incoming, current] = line.split(" ");
      if (!id || !incoming || !current) continue;
      const base = this.#git(["merge-base", incoming, current], [0, 1]).trim();
      if (base && base !== incoming && base !== current) yield { id, base, incoming, current };
    }
  }

  /** A rename counts as a deletion and an addition. */
  changes(from: string, to: string): Map<string, Change> {
    const records = this.#git(["diff-tree", "-r", "-z", "--no-renames", from, to]);
    const blob = (id = "") => (/^0+$/.test(id) ? undefined : id);
    return new Map(
      [...records.matchAll(/:\d+ \d+ (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(([, before, after, path = ""]) => [
        path,
        { before: blob(before), after: blob(after) },
      ]),
    );
  }

  /** The paths on which git conflicts, with the blob ids of each side. */
  conflicts({ incoming, current }: Merge): Map<string, Partial<Sides>> {
    const output = this.#git(["merge-tree", "--write-tree", "-z", "--no-messages", incoming, current], [0, 1]);
    const conflicts = new Map<string, Partial<Sides>>();
    for (const [, id, stage, path = ""] of output.matchAll(/\d{6} (\w+) ([123])\t([^\0]+)\0/g)) {
      conflicts.set(path, {
        ...conflicts.get(path),
        [stage === "1" ? "base" : stage === "2" ? "incoming" : "current"]: id,
      });
    }
    return conflicts;
  }

  /** The conflicting hunks as git marks them. */
  hunks(sides: Sides): Sides[] {
    const files = (["incoming", "base", "current"] as const).map((side) => {
      writeFileSync(join(this.#scratch, side), sides[side]);
      return join(this.#scratch, side);
    });
    const anyCount = Array.from({ length: 128 }, (_, status) => status);
    const marked = this.#git(["merge-file", "-p", "--diff3", "--marker-size=41", ...files], anyCount);
    const hunk = /^<{41}[^\n]*\n(.*?)^\|{41}[^\n]*\n(.*?)^={41}\r?\n(.*?)^>{41}/gms;
    return [...marked.matchAll(hunk)].map(([, incoming = "", base = "", current = ""]) => ({
      base,
      current,
      incoming,
    }));
  }

  /** Undefined for an object that is missing or is not text. Calls must not overlap. */
  async text(name: string): Promise<string | undefined> {
    this.#batch.stdin.write(`${name}\n`);
    let data = Buffer.alloc(0);
    for (;;) {
      const chunk = await this.#output.next();
      if (chunk.done) throw new Error("git cat-file ended early.");
      data = Buffer.concat([data, chunk.value]);
      const start = data.indexOf("\n") + 1;
      if (start === 0) continue;
      const size = Number(/ (\d+)\n$/.exec(data.toString("utf8", 0, start))?.[1]);
      if (Number.isNaN(size)) return undefined;
      if (data.length > start + size) return decode(data.subarray(start, start + size));
    }
  }

  close(): void {
    this.#batch.stdin.end();
    rmSync(this.#scratch, { recursive: true, force: true });
  }

  #git(args: string[], exits = [0]): string {
    const run = spawnSync("git", args, { cwd: this.#path, env: this.#env, encoding: "utf8", maxBuffer: 2 ** 30 });
    if (!exits.includes(run.status ?? -1))
      throw new Error(`git ${args[0]} in ${this.#path}: ${run.error ?? run.stderr}`);
    return run.stdout;
  }
}

function decode(bytes: Buffer): string | undefined {
  try {
    return bytes.includes(0) ? undefined : new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
