import type { Check } from "../../checks/check.js";
import type { Judgement } from "../../checks/judge.js";
import { Judge } from "../../checks/judge.js";
import { landingPolicy } from "../../checks/policy.js";
import { gateChanges } from "../../checks/recipe/changes.js";
import type { Context } from "../../context/context.js";
import { type Commit, privateCommit, resolveCommit } from "../../git/objects.js";
import { describeConcern } from "../../model/concerns.js";
import { describeCheckStart } from "../../model/describe/check.js";
import type { FailedTree } from "../../model/evidence.js";

interface Work {
  task: string;
  /** The name of the work in progress messages. */
  subject: string;
  tree: string;
  changed: string[];
  /** The parent commit for the tree. */
  parent: string;
  /** The commit that a failure is compared with. */
  baseline: string;
  repairOf?: FailedTree;
}

/** Runs the checks on one task's tree, outside the queue. `notes` say what the work changed of the checks. */
export async function judgeWork(
  ctx: Context<"repo" | "settings" | "output" | "signal">,
  checks: Check[],
  work: Work,
  tries: 1 | 2,
): Promise<Judgement & { notes?: string[] }> {
  const { task, subject, tree, changed, parent, baseline } = work;
  const judge = new Judge(ctx, checks, landingPolicy, {
    started: async (name, _, occasion, log) =>
      ctx.output.progress({ kind: "step", task, text: describeCheckStart(subject, name, occasion), log }),
    finished: (evidence) => ctx.repo.transact((tx) => tx.append(task, "check.finished", evidence)),
  });
  const commit = await privateCommit(ctx.repo.git, tree, [parent], `Check of ${task}`);
  const candidate = { commit, tree, changed };
  const judgement = await judge.judge(candidate, { commits: [baseline] }, tries, { repairOf: work.repairOf });
  if (judgement.kind !== "pass") return judgement;
  const tip = (await resolveCommit(ctx.repo.git, baseline)) as Commit;
  const changes = await gateChanges(ctx.repo.git, { judge, judgement, candidate, tip });
  const notes = changes.map((change) => `${task} ${describeConcern(change)}.`);
  for (const note of notes) ctx.output.note(note);
  return { ...judgement, notes };
}
