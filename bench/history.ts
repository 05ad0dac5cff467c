/**
 * Replays the merges of real histories. Each side's changes are taken as its claim, and Ambit's own grant and merge
 * code is asked what it would have done. Such claims are tighter than an agent's, which are made before the work.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { isChangelog } from "../src/conflicts/rules/changelog.js";
import { mergeByRule } from "../src/conflicts/rules/mechanical.js";
import type { Sides } from "../src/conflicts/rules/sides.js";
import { overlap } from "../src/scope/overlap.js";
import type { PathRules, Region } from "../src/scope/region.js";
import { changedSymbols } from "../src/symbols/judge.js";
import { hasSymbols } from "../src/symbols/languages.js";
import { damagedLines, onlyAdds, sameLines } from "./history-audit.js";
import { CAUSES, type Cause, causesOf, firstCause } from "./history-causes.js";
import { type Change, type Merge, Repository } from "./repository.js";

const RULES: PathRules = { ignoreCase: false, open: [], protected: [] };

const ROWS = {
  merges: "Merges where both sides changed something",
  conflicted: "  that conflict in a source file",
  fileRefused: "By file: refused",
  fileNeedless: "  preventing no conflict",
  fileCaught: "  conflicts refused or merged",
  symbolRefused: "By symbol: refused",
  symbolNeedless: "  preventing no conflict",
  ...(Object.fromEntries(Object.entries(CAUSES).map(([cause, label]) => [cause, `    ${label}`])) as typeof CAUSES),
  symbolCaught: "  conflicts refused or merged",
  symbolMerged: "    granted, then merged",
  files: "Conflicted files of any kind",
  merged: "  merged mechanically",
  equal: "    equal to what was committed",
  reordered: "    the same lines, ordered or spaced otherwise",
  different: "    different",
  damaged: "    losing or bringing back a line",
  additive: "  where both only added imports or entries",
  additiveMerged: "    merged mechanically",
};
type Row = keyof typeof ROWS;

class Replay {
  readonly counts = new Map<Row, number>();
  readonly #claims = new Map<string, string[] | undefined>();

  constructor(
    readonly repository: Repository,
    readonly keep: string | undefined,
  ) {}

  async add(merge: Merge): Promise<void> {
    const currentChanges = this.repository.changes(merge.base, merge.current);
    const incomingChanges = this.repository.changes(merge.base, merge.incoming);
    if (currentChanges.size === 0 || incomingChanges.size === 0) return;
    this.#count("merges");

    let [conflicted, allMerged] = [false, true];
    for (const [path, blobs] of this.repository.conflicts(merge)) {
      const merged = await this.#mergeFile(merge, path, blobs);
      if (hasSymbols(path)) [conflicted, allMerged] = [true, allMerged && merged];
    }

    let byFile = false;
    const causes: Cause[] = [];
    for (const [path, change] of currentChanges) {
      const other = incomingChanges.get(path);
      // Only a needless refusal needs all of its causes.
      if (!other || !hasSymbols(path) || (conflicted && causes.length > 0)) continue;
      const file: Region = { pattern: path, kind: "literal" };
      byFile ||= overlap(file, file, RULES) !== undefined;
      const claims: [Region, Region] = [await this.#claim(file, change), await this.#claim(file, other)];
      if (overlap(...claims, RULES) !== undefined) causes.push(...causesOf([change, other], claims));
    }
    const cause = firstCause(causes);
    const bySymbol = cause !== undefined;
    if (cause && !conflicted) this.#count(cause);
    this.#count("conflicted", conflicted);
    this.#count("symbolMerged", conflicted && !bySymbol && allMerged);
    for (const [by, refused] of [["file", byFile] as const, ["symbol", bySymbol] as const]) {
      this.#count(`${by}Refused`, refused);
      this.#count(`${by}Needless`, refused && !conflicted);
      this.#count(`${by}Caught`, conflicted && (refused || allMerged));
    }
  }

  /** A side that only changed imports holds no symbol, so it overlaps only a claim on the whole file. */
  async #claim(file: Region, { before, after }: Change): Promise<Region> {
    const key = `${file.pattern} ${before} ${after}`;
    if (!this.#claims.has(key)) {
      const old = before && (await this.repository.text(before));
      const changed = after && (await this.repository.text(after));
      const readable = changed !== undefined && (before === undefined || old !== undefined);
      this.#claims.set(key, readable ? await changedSymbols(file.pattern, old, changed) : undefined);
    }
    const symbols = this.#claims.get(key);
    return symbols ? { ...file, symbols: symbols.length > 0 ? symbols : [`imports_${after}`] } : file;
  }

  async #mergeFile(merge: Merge, path: string, blobs: Partial<Sides>): Promise<boolean> {
    this.#count("files");
    const base = blobs.base ? await this.repository.text(blobs.base) : "";
    const current = blobs.current && (await this.repository.text(blobs.current));
    const incoming = blobs.incoming && (await this.repository.text(blobs.incoming));
    if (base === undefined || current === undefined || incoming === undefined) return false;
    const sides = { base, current, incoming };
    const result = await mergeByRule(path, sides);

    const kind = hasSymbols(path) ? "imports" : isChangelog(path) ? "entries" : undefined;
    const additive = kind !== undefined && onlyAdds(kind, this.repository.hunks(sides));
    this.#count("additive", additive);
    this.#count("additiveMerged", additive && result !== undefined);
    if (!result) {
      if (additive) this.#save("declined", merge, path, sides);
      return false;
    }
    const committed = (await this.repository.text(`${merge.id}:${path}`)) ?? "";
    const similarity =
      result.text === committed ? "equal" : sameLines(result.text, committed) ? "reordered" : "different";
    const damaged = damagedLines(sides, result.text).length > 0;
    this.#count("merged");
    this.#count(similarity);
    this.#count("damaged", damaged);
    if (damaged || similarity !== "equal") {
      this.#save(damaged ? "damaged" : similarity, merge, path, { ...sides, merged: result.text, committed });
    }
    return true;
  }

  #save(group: string, merge: Merge, path: string, texts: Record<string, string>): void {
    if (!this.keep) return;
    const folder = join(this.keep, group, `${merge.id.slice(0, 8)}-${path.replaceAll("/", "-")}`);
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(texts)) writeFileSync(join(folder, name), text);
  }

  #count(row: Row, happened = true): void {
    if (happened) this.counts.set(row, (this.counts.get(row) ?? 0) + 1);
  }
}

function report(columns: { name: string; counts: Map<Row, number> }[]): void {
  const total = (row: Row) => columns.reduce((sum, { counts }) => sum + (counts.get(row) ?? 0), 0);
  const print = (label: string, cells: (string | number)[]) =>
    console.log(label.padEnd(48) + cells.map((cell) => String(cell).padStart(15)).join(""));
  print("", [...columns.map(({ name }) => name), "all"]);
  for (const [row, label] of Object.entries(ROWS) as [Row, string][]) {
    print(label, [...columns.map(({ counts }) => counts.get(row) ?? 0), total(row)]);
  }

  const target = (label: string, part: Row, whole: Row, isMet: (percent: number) => boolean) => {
    const percent = (100 * total(part)) / total(whole);
    const verdict = total(whole) === 0 ? "no cases" : `${percent.toFixed(1)}%, ${isMet(percent) ? "met" : "missed"}`;
    console.log(`${label}: ${total(part)} of ${total(whole)}, ${verdict}`);
  };
  console.log();
  target("Symbol claims refuse at most 50% as often as file claims", "symbolRefused", "fileRefused", (it) => it <= 50);
  target("At least 95% of source conflicts are refused or merged", "symbolCaught", "conflicted", (it) => it >= 95);
  target("At least 80% of added imports and entries are merged", "additiveMerged", "additive", (it) => it >= 80);
  target("No mechanical merge loses or brings back a line", "damaged", "merged", (it) => it === 0);
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: "string" } } });
if (positionals.length === 0) {
  console.error("Usage: npm run bench:history -- [--keep FOLDER] REPO…");
  console.error("--keep saves the files of each merge that was declined or differs from the commit, to be read.");
  process.exit(2);
}
const columns = [];
for (const path of positionals) {
  const name = basename(resolve(path));
  const replay = new Replay(new Repository(path), values.keep && join(values.keep, name));
  try {
    for (const merge of replay.repository.merges()) await replay.add(merge);
  } finally {
    replay.repository.close();
  }
  columns.push({ name, counts: replay.counts });
}
report(columns);
