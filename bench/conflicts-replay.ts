import { planOf } from "../src/app/resolve/strategies.js";
import { verifyResolution } from "../src/conflicts/verify/resolution.js";
import { type Layout, layOut } from "../src/conflicts/worktree/layout.js";
import { currentActor } from "../src/context/caller.js";
import type { Context } from "../src/context/context.js";
import { outputTo } from "../src/context/output.js";
import { openRepository, repoFor } from "../src/context/repo.js";
import { defaultSettings } from "../src/context/settings.js";
import type { Clone, Merge } from "./conflicts-clone.js";
import {
  type Answer,
  dropDeclaration,
  keepBothSides,
  keepOneSide,
  leftMarkers,
  losesAddition,
  type Question,
  questionAbout,
  sides,
  tookOneSide,
} from "./conflicts-stand-ins.js";
import { Table } from "./conflicts-table.js";

const ROWS = {
  merges: "Conflicted merges",
  mergedByRule: "  merged by rules alone",
  crashed: "  crashed",
  leftOut: "  committed with markers, left out below",
  committed: "What was committed",
  accepted: "  accepted",
  excused: "    thanks to a reason",
  markers: "  refused: markers",
  duplicates: "  refused: duplicates",
  "dropped-work": "  refused: dropped work",
  lossy: "One side kept, losing an addition (each side once)",
  lossyCaught: "  refused",
  lossyDropped: "    as dropped work",
  harmless: "One side kept, losing none",
  harmlessDropped: "  refused as dropped work",
  pruned: "Both kept, but for one added declaration",
  prunedCaught: "  refused",
  prunedEarly: "    before the check for dropped work",
  prunedNamed: "    as dropped work, naming it",
  both: "Both kept",
  bothDropped: "  refused as dropped work",
};

/** Runs the answers of the simulated resolvers through Ambit's own layout and verification. */
export class Replay {
  readonly table = new Table(ROWS);
  readonly #times: number[] = [];

  constructor(readonly verbose: boolean) {}

  async run(clone: Clone, merges: Iterable<Merge>): Promise<void> {
    const repository = await openRepository(clone.root);
    const repo = repoFor(repository, currentActor());
    const ctx = {
      repo,
      settings: defaultSettings(repo),
      output: outputTo(new Set()),
      signal: new AbortController().signal,
    };
    for (const merge of merges) {
      this.table.count("merges");
      try {
        await this.#replay(ctx, clone, merge);
      } catch (error) {
        this.table.count("crashed");
        console.error(`${merge.id} crashed:`, error);
      }
    }
    await repository.store.close();
  }

  async #replay(ctx: Context<"repo" | "settings" | "output" | "signal">, clone: Clone, merge: Merge): Promise<void> {
    const { table } = this;
    const { base, current, incoming } = merge;
    const layout = await layOut(ctx, "bench", { base, current, incoming }, false, { runTools: false });
    const open = layout.conflicts.flatMap(({ paths }) => paths);
    // Git puts a side's name in the name of a file that it moves aside. Ambit names the sides differently, so use both lists.
    const all = [...new Set([...merge.paths, ...open])].map((path) => questionAbout(clone, merge, path));
    const questions = all.filter(({ path }) => open.includes(path));
    table.count("mergedByRule", open.length === 0);

    if (all.some(leftMarkers)) table.count("leftOut");
    else {
      const reasons = all.filter(tookOneSide).map(({ path }) => ({ path, why: "The other side supersedes it." }));
      const [tree, start] = [`${merge.id}^{tree}`, performance.now()];
      await planOf(ctx.repo.git, layout, tree, open);
      const { failed, excused } = await verifyResolution(ctx.repo, layout, tree, { decided: open, reasons });
      this.#times.push(performance.now() - start);
      table.count("committed");
      table.count(failed?.check ?? "accepted");
      table.count("excused", !failed && excused.length > 0);
      if (failed) this.#logCase(merge, "the commit was refused", failed.problems);
    }
    if (open.length > 0) await this.#tryBadAnswers(ctx, clone, layout, merge, questions);
  }

  async #tryBadAnswers(
    ctx: Context<"repo">,
    clone: Clone,
    layout: Layout,
    merge: Merge,
    questions: Question[],
  ): Promise<void> {
    const { table } = this;
    const silently = { decided: questions.map(({ path }) => path), reasons: [] };
    const judge = async (answer: Answer) =>
      (await verifyResolution(ctx.repo, layout, clone.treeWith(layout.provisional, answer), silently)).failed;

    for (const side of sides) {
      const answer = keepOneSide(questions, side);
      const failed = await judge(answer);
      const isLossy = losesAddition(questions, side, answer);
      table.count(isLossy ? "lossy" : "harmless");
      table.count(isLossy ? "lossyDropped" : "harmlessDropped", failed?.check === "dropped-work");
      table.count("lossyCaught", isLossy && failed !== undefined);
      if (isLossy && !failed) this.#logCase(merge, `keeping ${side} passed`, [...answer.keys()]);
    }

    const whole = await judge(keepBothSides(questions));
    table.count("both");
    table.count("bothDropped", whole?.check === "dropped-work");
    if (whole?.check === "dropped-work") this.#logCase(merge, "keeping both was refused", whole.problems);

    const pruned = dropDeclaration(questions, Number.parseInt(merge.id.slice(0, 8), 16));
    if (!pruned) return;
    const failed = await judge(pruned.answer);
    const isEarly = failed !== undefined && failed.check !== "dropped-work";
    const isNamed = !isEarly && (failed?.problems.some((problem) => problem.includes(pruned.name)) ?? false);
    table.count("pruned");
    table.count("prunedCaught", failed !== undefined);
    table.count("prunedEarly", isEarly);
    table.count("prunedNamed", isNamed);
    if (!isEarly && !isNamed) this.#logCase(merge, `dropping ${pruned.name} was not named`, failed?.problems ?? []);
  }

  #logCase({ id }: Merge, what: string, details: string[]): void {
    if (this.verbose) console.error([`${id.slice(0, 10)}: ${what}`, ...details.slice(0, 4)].join("\n    "));
  }

  report(): void {
    const { table } = this;
    table.print();
    table.printTarget("of what was committed is accepted", "accepted", "committed", 90);
    table.printTarget("of silent losses from keeping one side are caught", "lossyCaught", "lossy", 95);
    table.printTarget("of dropped declarations are caught", "prunedCaught", "pruned", 90);
    const crashes = table.total("crashed");
    console.log(`No merge crashes: ${crashes} of ${table.total("merges")}, ${crashes === 0 ? "met" : "missed"}`);
    const times = this.#times.toSorted((a, b) => a - b);
    const at = (share: number) => `${Math.round(times[Math.floor(share * (times.length - 1))] ?? 0)} ms`;
    console.log(`Plan and checks of a commit: median ${at(0.5)}, 95th percentile ${at(0.95)}, longest ${at(1)}`);
  }
}
