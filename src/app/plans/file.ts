import { createHash } from "node:crypto";
import { basename, resolve } from "node:path";
import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { readText, statOf } from "../../base/files.js";
import { redact } from "../../base/redact.js";
import { type PlannedTask, parsePlan } from "../../config/plan.js";
import type { Context } from "../../context/context.js";
import { trackedIn } from "../../context/settings.js";
import { requireIdentity } from "../../git/repository.js";
import type { AgentFailed } from "../../model/outcome.js";
import type { PlanRequest } from "../../model/requests.js";
import type { StackWait } from "../../model/stack/facts.js";
import type { Agent, Task, TaskRequest } from "../../model/task.js";
import type { Reader } from "../../store/reader.js";
import { patternsIn, readScope, type ScopeOrigin } from "../claims/scopes.js";
import { draftScope } from "../run/draft.js";
import { needsDraft, taskRequest } from "../run/request.js";
import { chooseAgent } from "../tasks/agent.js";
import { presencesOf } from "../tasks/history/presence.js";
import { withEarlierWork } from "../tasks/stack/earlier-work.js";
import { requireBranch, targetName } from "../tasks/target.js";
import { requireForge, scopeRoot } from "../tasks/tip.js";
import { wayToLand } from "../tasks/way-to-land.js";

const maxPlanMb = 10;

/** One task of a plan, ready to be requested. */
export interface Item {
  label: string;
  after: number[];
  /** The intent and the agent are as written in the plan file, including any secrets. */
  intent: string;
  agent: Agent;
  request: TaskRequest;
  /** The item's subject in the journal. It is the same in every run of the plan. */
  key: string;
  /** The item's agent drafts the scope, which is empty until then. */
  isDrafted: boolean;
  /** The draft's subject in the journal. */
  draft?: string;
  /** The task of an earlier run that landed, but whose work is no longer on the target. */
  takenBack?: string;
  /** With `--stack` in the foreground: the frozen tasks of `after`, and why the item could not be stacked last time. */
  stacksOn?: string[];
  stackWait?: StackWait;
}

export async function needsScopeDraft(reader: Reader, item: Item): Promise<boolean> {
  return item.isDrafted && !item.draft && !(await earlierTask(reader, item));
}

/** Fills in an item's scope. Returns an outcome only if the agent fails. */
export async function draftItem(ctx: Context, item: Item): Promise<AgentFailed | undefined> {
  const { target, land } = item.request;
  const root = await withEarlierWork(ctx, { target, land }, item.stacksOn);
  const draft = await draftScope(ctx, item.intent, { target, land, root }, item.agent);
  if ("outcome" in draft) return draft;
  item.request = { ...item.request, scope: draft.scope, draft: { usage: draft.usage } };
  item.draft = draft.key;
  return undefined;
}

/** Returns the task that an earlier run of the plan created for an item, unless it was released or taken back. */
export async function earlierTask(reader: Reader, { key, takenBack }: Item): Promise<Task | undefined> {
  const [event] = await reader.events({ subject: key, last: 1 });
  const task = event?.type === "plan.started" ? await reader.task(event.data.task) : undefined;
  return task?.phase === "released" || task?.id === takenBack ? undefined : task;
}

async function markTakenBack(ctx: Context<"repo" | "settings" | "caller">, items: Item[]): Promise<Item[]> {
  const earlier = await pMap(items, (item) => earlierTask(ctx.repo.store, item), { concurrency: 4 });
  const landed = earlier.flatMap((task) => (task?.phase === "landed" ? task : []));
  const presences = await presencesOf(ctx, landed, "decision");
  return items.map((item, index) => {
    const id = earlier[index]?.id ?? "";
    return (presences.get(id)?.kind ?? "present") === "present" ? item : { ...item, takenBack: id };
  });
}

/** A task's key does not include its command, so a task whose script was fixed is still the same task. */
function itemKeys(tasks: PlannedTask[], target: string): string[] {
  const seen = new Map<string, number>();
  return tasks.map(({ name, intent, write, share, read }) => {
    const facts = JSON.stringify([target, name, redact(intent.replaceAll("\r", "")), name ? [] : [write, share, read]]);
    seen.set(facts, (seen.get(facts) ?? 0) + 1);
    return `plan:${createHash("sha256")
      .update(`${facts}${seen.get(facts)}`)
      .digest("hex")
      .slice(0, 20)}`;
  });
}

export function planPath({ caller: { place } }: Context<"caller">, file: string): string {
  return resolve(place.root, place.cwd, file);
}

/** Where a plan's tasks will land. Throws if they cannot. */
export async function planOrigin(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: PlanRequest,
): Promise<ScopeOrigin> {
  const target = await targetName(ctx, request.target);
  await Promise.all([requireBranch(ctx.repo, target), requireIdentity(ctx.repo.git, ctx.repo.location.settings)]);
  const place = { root: ctx.repo.location.top, cwd: "" };
  const origin = { target, land: await wayToLand(ctx, request.land), place, asker: ctx.caller.actor.kind };
  await requireForge(ctx, origin);
  return origin;
}

/** Reads a plan and validates all of it before anything starts. Its patterns are relative to the repository root. */
export async function loadPlan(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: PlanRequest,
): Promise<Item[]> {
  const path = planPath(ctx, request.file);
  const file = basename(path);
  if ((statOf(path)?.size ?? 0) > maxPlanMb * 2 ** 20)
    throw new UserError("limit", `${file} is over the limit of ${maxPlanMb} MB.`, ["Split the plan."]);
  const source = readText(path);
  if (source === undefined)
    throw new UserError("bad-plan", `There is no plan file ${path}.`, ["See its format with: ambit plan --help"]);
  return readPlan(ctx, request, source);
}

/** Validates the text of a plan file, which need not exist yet. */
export async function readPlan(
  ctx: Context<"repo" | "settings" | "caller" | "output">,
  request: PlanRequest,
  source: string,
): Promise<Item[]> {
  const file = basename(request.file);
  const tasks = parsePlan(source, file);
  const origin = await planOrigin(ctx, request);
  const { target, place } = origin;
  const keys = itemKeys(tasks, target);
  // If a task exceeds a limit, each task is looked up separately below, so that the error names the right task.
  const tracked = await trackedIn(ctx.repo.git, await scopeRoot(ctx, origin), tasks.map(patternsIn), place).catch(
    () => undefined,
  );
  const items = await pMap(
    [...tasks.entries()],
    async ([index, task]) => {
      const { label, after, intent } = task;
      try {
        const { sandbox, timeout } = request;
        // A task that comes earlier may create the script.
        const scriptMayBeMissing = after.length > 0;
        const own = task.command !== undefined || task.agent !== undefined;
        const agent = await (own
          ? chooseAgent(ctx, {
              shell: task.command,
              agent: task.agent,
              from: place.cwd,
              sandbox,
              timeout,
              scriptMayBeMissing,
            })
          : chooseAgent(ctx, { ...request, scriptMayBeMissing }));
        const isDrafted = needsDraft(ctx, task, agent);
        const scope = isDrafted ? [] : await readScope(ctx, task, origin, tracked);
        return {
          label,
          after,
          intent,
          agent,
          isDrafted,
          key: keys[index] as string,
          request: {
            ...taskRequest(ctx, { ...request, intent, land: origin.land }, target, scope, agent),
            name: task.name && redact(task.name),
            ...(request.stack && { stack: { checkout: ctx.repo.checkout } }),
          },
        };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return new UserError(error.code, `Task "${label}" of ${file}: ${error.message}`, error.hints);
      }
    },
    { concurrency: 4 },
  );
  const firstError = items.find((item) => item instanceof UserError);
  if (firstError) throw firstError;
  return markTakenBack(ctx, items as Item[]);
}
