import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { count } from "../../base/words.js";
import type { Context } from "../../context/context.js";
import { quoted } from "../../model/describe/task.js";
import { collisions } from "../../model/grants.js";
import type { PlanPreview } from "../../model/outcome.js";
import { type Placement, schedule } from "../../model/schedule.js";
import { canEverLend, Line } from "../../model/stack/line.js";
import { scopeEntries } from "../tasks/summary.js";
import { draftItem, earlierTask, type Item, needsScopeDraft } from "./file.js";

export const defaultJobs = 4;

/** The most tasks in one chain, if each is built on all that it waits for. */
function longestChain(placements: Placement[]): number {
  const depths = new Map<number, number>();
  for (const [index, { waitsFor }] of [...placements.entries()].sort(([, a], [, b]) => a.round - b.round))
    depths.set(index, 1 + Math.max(0, ...waitsFor.map((wait) => depths.get(wait.index) ?? 0)));
  return Math.max(0, ...depths.values());
}

/** Shows which tasks would run together, and which would wait for which. */
export async function previewPlan(ctx: Context, items: Item[], jobs: number): Promise<PlanPreview> {
  const { store } = ctx.repo;
  const { rules } = ctx.settings;
  const failures = await pMap(
    items,
    async (item) => {
      const failed = (await needsScopeDraft(store, item))
        ? await draftItem(ctx, item).catch((error: Error) => error)
        : undefined;
      return (
        failed &&
        new UserError("bad-draft", `Task "${item.label}": ${failed.message}`, ["Give that task a scope in the plan."])
      );
    },
    { concurrency: jobs },
  );
  ctx.signal.throwIfAborted();
  const failed = failures.find(Boolean);
  if (failed) throw failed;

  const earlier = await Promise.all(items.map((item) => earlierTask(store, item)));
  const placements = schedule(
    items.map(({ request, after }, index) => ({
      scope: (request.scope.length === 0 && earlier[index]?.scope) || request.scope,
      after,
      done: earlier[index]?.phase === "landed",
    })),
    jobs,
    rules,
  );
  const stacks = items.some(({ request }) => request.stack && canEverLend(request, request));
  const line = stacks ? new Line(await store.openTasks(), rules) : undefined;
  const steps = await Promise.all(
    placements.map(async ({ round, waitsFor }, index) => {
      const { label, request } = items[index] as Item;
      const wanted = { id: earlier[index]?.id, scope: request.scope, standing: { kind: "in-line" as const } };
      const holders =
        round === 0
          ? []
          : line
            ? line
                .placeOf({ ...request, id: wanted.id })
                .blockers.filter(({ task }) => !earlier.some((own) => own?.id === task.id))
            : collisions(wanted, await store.claimsNear(request.target, request.scope), rules);
      const reasons = [
        ...waitsFor.map(({ index: other, path }) => ({
          name: items[other]?.label ?? "",
          path,
          why: path ? `both want ${path}` : "it is listed in `after`",
          stacks: stacks || undefined,
        })),
        ...holders.map(({ task, path }) => ({
          name: task.id,
          path,
          why: `it has ${path} now, for ${quoted(task.intent)}`,
          stacks: (stacks && canEverLend(task, request)) || undefined,
        })),
      ];
      return {
        name: label,
        intent: request.intent,
        scope: scopeEntries(request.scope),
        round,
        waitsFor: round === 0 ? [] : reasons,
      };
    }),
  );
  const [depth, { stackDepth }] = [stacks ? longestChain(placements) : 0, ctx.settings.config];
  if (depth > stackDepth)
    ctx.output.note(
      `A chain has up to ${depth} tasks, and stack_depth is ${stackDepth}. The last ones start when the first have landed.`,
    );
  const left = steps.filter(({ round }) => round > 0);
  const rounds = count(Math.max(0, ...left.map(({ round }) => round)), "round");
  return {
    outcome: "ok",
    steps,
    message: `${count(left.length, "task")} to run, in ${rounds} with --jobs ${jobs}. Nothing was started.`,
  };
}
