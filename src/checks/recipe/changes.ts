// Finds where a change passes the checks by changing them: how one runs, or how many tests it has.

import { posix } from "node:path";
import type { Git } from "../../git/git.js";
import { type Commit, readBlob } from "../../git/objects.js";
import type { Concern } from "../../model/concerns.js";
import type { TestCount } from "../../model/evidence.js";
import type { Check } from "../check.js";
import type { Candidate, Judge, Judgement } from "../judge.js";
import { changedParts, labelOf, recipeOf, type Tree } from "./recipe.js";
import { isRunnerConfig } from "./runners.js";
import { isCiConfig, workflowCommands } from "./workflows.js";

export type GateChange = Extract<Concern, { kind: "check-changed" | "fewer-tests" }>;

function treeAt(git: Git, root: string, paths: string[]): Tree {
  const texts = new Map<string, Promise<string | undefined>>();
  const read = async (path: string) => (await readBlob(git, `${root}:${path}`))?.toString();
  const text = (path: string) => {
    const found = texts.get(path) ?? read(path);
    texts.set(path, found);
    return found;
  };
  return { paths, text };
}

/** The labels of the parts of a check's recipe that differ between two trees, given the paths that do. */
export async function recipeChanges(
  git: Git,
  check: Check,
  from: string,
  to: string,
  changed: string[],
): Promise<string[]> {
  const configs = changed.filter((path) => isRunnerConfig(posix.basename(path)));
  const [before, after] = [treeAt(git, from, configs), treeAt(git, to, configs)];
  const commands = check.forge ? await workflowCommands(git, from) : [check.command];
  const parts = changedParts(await recipeOf(commands, before), await recipeOf(commands, after));
  const labels = check.forge ? changed.filter(isCiConfig) : [];
  for (const part of parts.filter(({ path }) => changed.includes(path))) {
    // A new workspace member only adds to what runs.
    const isOfMember = /\/(package|tsconfig)\.json$/.test(part.path);
    if (!isOfMember || (await before.text(part.path)) !== undefined) labels.push(labelOf(part));
  }
  return labels;
}

const testPath = /(^|[/._-])(tests?|specs?|conftest)([/._-]|$)|[a-z](Tests?|Spec|IT)\.|(^|\/)Test[A-Z]/;
const declaration =
  /^\s*((async )?(def|fn|func) [tT]est|class Test|(it|test|describe|context|specify)\b|[@[]\w*(Test|Fact)|#\[(\w+::)?test)/;
const exclusion =
  /skip|xfail|todo|ignore|disabled|pending|\bonly\b|\b[xf](it|test|describe)\b|__test__|^\s*(\/\*(?!\*)|if\s*\(?\s*(false|0)\b)/i;

/** Whether a change looks as if it takes tests away. This only decides whether it is worth a run to count them. */
export async function mayLoseTests(git: Git, from: string, to: string, changed: string[]): Promise<boolean> {
  const tests = changed.filter((path) => testPath.test(path));
  if (tests.length === 0 || tests.length > 500) return tests.length > 0;
  const args = ["--literal-pathspecs", "diff-tree", "-r", "-p", "-U0", "--no-renames", from, to, "--", ...tests];
  return (await git.line(args)).split(/^diff --git /m).some((file) => {
    const lines = file.slice(file.indexOf("\n@@")).split("\n");
    const marked = (sign: string) => lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    const [added, removed] = [marked("+"), marked("-")];
    const declared = (some: string[]) => some.filter((line) => declaration.test(line)).length;
    const hasShrunk = declared(removed) > declared(added) || removed.length > added.length;
    return /^deleted file/m.test(file) || hasShrunk || added.some((line) => exclusion.test(line));
  });
}

/** One more skipped test counts as lost, even if another was added in its place. */
export function testsLost(target: TestCount, now: TestCount = { ran: 0, skipped: 0 }): number {
  return Math.max(target.ran - now.ran, now.skipped - target.skipped, 0);
}

export interface Passed {
  judge: Judge;
  judgement: Judgement;
  candidate: Required<Candidate>;
  /** The target's tip. */
  tip: Commit;
  /** Whether to count the target's tests by a run, even if the change does not look as if it lost any. */
  mustCount?: boolean;
}

/** For commands, in the ordinary case this starts no process, and runs no check. */
export async function gateChanges(
  git: Git,
  { judge, judgement, candidate, tip, mustCount }: Passed,
): Promise<GateChange[]> {
  const { tree, changed } = candidate;
  const found: GateChange[] = [];
  for (const check of changed.length > 0 ? judge.checks : []) {
    const ran = judgement.comparisons.find((comparison) => comparison.check === check);
    const files = ran?.facts?.files;
    const mayMatter = (path: string) =>
      isRunnerConfig(posix.basename(path)) ||
      (files ? files.includes(path) : /(Makefile|\.sh)$/.test(path) || check.command.includes(posix.basename(path)));
    const parts =
      check.forge || changed.some(mayMatter) ? await recipeChanges(git, check, tip.tree, tree, changed) : [];
    if (parts.length > 0) found.push({ kind: "check-changed", check: check.name, parts });

    if (!check.report || !ran?.facts || ran.facts.isSelective) continue;
    const { tests } = ran.facts;
    const isWorthARun = async () => mustCount || !tests || mayLoseTests(git, tip.tree, tree, changed);
    const onTarget = await judge.testsOn(tip, check, judgement, isWorthARun);
    const lost = onTarget ? testsLost(onTarget, tests) : 0;
    if (lost > 0) found.push({ kind: "fewer-tests", check: check.name, lost });
  }
  return found;
}
