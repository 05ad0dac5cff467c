// Turns the commits of a real project into tasks.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import { escapeGlob } from "../../src/scope/syntax.js";
import { changedSymbols, judgeSymbols } from "../../src/symbols/judge.js";
import { hasSymbolsOrKeys } from "../../src/symbols/languages.js";
import { Repository } from "../repository.js";
import { type CopiedCommit, copyCommits } from "./commits.js";
import { type Grain, minutesOf, type PlannedTask } from "./model.js";
import { type Edit, type MergeText, neededEdits } from "./needs.js";

export interface RealTask extends PlannedTask, CopiedCommit {
  scopes: Record<Grain, string[]>;
}

export interface Project {
  name: string;
  tasks: RealTask[];
  /** The repository that has the copies of its commits. */
  copies: string;
}

/** A folder that is only called `repo` or `.git` has the name of the one above it. */
function nameOf(path: string): string {
  const full = resolve(path);
  return basename(["repo", ".git"].includes(basename(full)) ? dirname(full) : full).replace(/\.git$/, "");
}

function mergerIn(folder: string): MergeText {
  return (current, base, other) => {
    if (current === base) return other;
    const files = [current, base, other].map((text, index) => {
      writeFileSync(join(folder, String(index)), text);
      return String(index);
    });
    const run = spawnSync("git", ["merge-file", "-p", ...files], { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 30 });
    return run.status === 0 ? run.stdout : undefined;
  };
}

/** Undefined if the change needs the whole file. */
async function symbolsOf(path: string, { task, before, after }: Edit): Promise<string[] | undefined> {
  if (!hasSymbolsOrKeys(path) || before === undefined || after === undefined || before === after) return undefined;
  const symbols = await changedSymbols(path, before, after);
  // The holder of any symbol may change the imports, so a change of only those claims a name that nobody else wants.
  return symbols?.length === 0 ? [`imports_${task}`] : symbols;
}

function patternsOf(path: string, symbols: string[] | undefined): Record<Grain, string[]> {
  const literal = (text: string) => `./${escapeGlob(text).replaceAll("#", "\\#")}`;
  const file = literal(path);
  return {
    // The root folder would be the whole repository.
    folders: [path.includes("/") ? `${literal(posix.dirname(path))}/` : file],
    files: [file],
    symbols: symbols?.map((symbol) => `${file}#${symbol}`) ?? [file],
  };
}

export async function readProject(path: string, run: number, scratch: string): Promise<Project> {
  const copies = join(scratch, "copies");
  const commits = copyCommits(path, run, copies);
  const merge = mergerIn(scratch);
  const repository = new Repository(copies);
  const tasks: RealTask[] = [];
  const allNeeds: number[][] = [];
  const needsOf = (task: number) => allNeeds[task] ?? [];
  const edits = new Map<string, Edit[]>();
  try {
    for (const [task, commit] of commits.entries()) {
      const patterns: Record<Grain, string[]>[] = [];
      const [needs, collidesWith] = [new Set<number>(), new Set<number>()];
      for (const [file, blobs] of repository.changes(commit.parent, commit.id)) {
        const before = blobs.before && (await repository.text(blobs.before));
        const edit = { task, before, after: blobs.after && (await repository.text(blobs.after)) };
        const mine = await symbolsOf(file, edit);
        patterns.push(patternsOf(file, mine));
        const staysInScope = async (old: string, changed: string) => {
          const verdict = mine && (await judgeSymbols(file, old, changed, { mine, others: [] }));
          return !verdict || (!verdict.wholeFile && verdict.undeclared.length === 0);
        };
        const earlier = edits.get(file) ?? [];
        for (const need of await neededEdits(edit, earlier, { merge, needsOf, staysInScope })) {
          needs.add(need.task);
          if (need.collides) collidesWith.add(need.task);
        }
        edits.set(file, [...earlier, edit]);
      }
      const scope = (grain: Grain) => [...new Set(patterns.flatMap((it) => it[grain]))];
      const scopes = { folders: scope("folders"), files: scope("files"), symbols: scope("symbols") };
      allNeeds.push([...new Set([...needs].flatMap((other) => [other, ...needsOf(other)]))]);
      const minutes = minutesOf(commit.original);
      tasks.push({ ...commit, scopes, minutes, needs: [...needs], collidesWith: [...collidesWith] });
    }
  } finally {
    repository.close();
  }
  return { name: nameOf(path) + (run > 1 ? `, run ${run}` : ""), tasks, copies };
}
