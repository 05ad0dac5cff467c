import { createHash } from "node:crypto";
import { basename, resolve } from "node:path";
import pMap from "p-map";
import { UserError } from "../../base/errors.js";
import { readText, statOf } from "../../base/files.js";
import { redact } from "../../base/redact.js";
import { type PlannedTask, parsePlan } from "../../config/plan.js";
import { type Project, trackedIn } from "../../context/project.js";
import { requireIdentity } from "../../git/repository.js";
import type { AgentFailed } from "../../model/outcome.js";
import type { PlanRequest } from "../../model/requests.js";
import type { Agent, Task, TaskRequest } from "../../model/task.js";
import type { Reader } from "../../store/reader.js";
import { patternsIn, readScope } from "../claims/scopes.js";
import { draftScope } from "../run/draft.js";
import { needsDraft, taskRequest } from "../run/request.js";
import { chooseAgent } from "../tasks/agent.js";
import { requireBranch, targetName } from "../tasks/target.js";
import { requireForge, scopeRoot } from "../tasks/tip.js";

const largestPlanMb = 10;

/** One task of a plan, ready to be asked for. */
export interface Item {
  label: string;
  after: number[];
  /** As the file has them, secrets included. */
  intent: string;
  agent: Agent;
  request: TaskRequest;
  /** Its subject in the journal, the same in every run of the plan. */
  key: string;
  /** Its scope is left to its agent, and is empty until that has drafted it. */
  isDrafted: boolean;
  /** The draft's subject in the journal. */
  draft?: string;
}

export async function lacksScope(reader: Reader, item: Item): Promise<boolean> {
  return item.isDrafted && !item.draft && !(await earlierTask(reader, item));
}

/** Fills in an item's scope. Gives the outcome if its agent fails. */
export async function draftItem(project: Project, item: Item): Promise<AgentFailed | undefined> {
  const draft = await draftScope(project, item.intent, item.request, item.agent);
  if ("outcome" in draft) return draft;
  item.request = { ...item.request, scope: draft.scope, draft: { usage: draft.usage } };
  item.draft = draft.key;
  return undefined;
}

/** The task that an earlier run of the plan made for an item, unless that was given up or undone. */
export async function earlierTask(reader: Reader, { key }: Item): Promise<Task | undefined> {
  const [event] = await reader.events({ subject: key, last: 1 });
  const task = event?.type === "plan.started" ? await reader.task(event.data.task) : undefined;
  return task?.phase === "released" || task?.undoneBy ? undefined : task;
}

/** The command is no part of it, so that a task whose script was mended is still the same task. */
function identities(tasks: PlannedTask[], target: string): string[] {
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

/** Reads a plan, and finds all that is wrong with it before anything starts. Its patterns start at the root. */
export async function loadPlan(project: Project, request: PlanRequest): Promise<Item[]> {
  const path = resolve(project.place.root, project.place.cwd, request.file);
  const file = basename(path);
  if ((statOf(path)?.size ?? 0) > largestPlanMb * 2 ** 20)
    throw new UserError("limit", `${file} is over the limit of ${largestPlanMb} MB.`, ["Split the plan."]);
  const source = readText(path);
  if (source === undefined)
    throw new UserError("bad-plan", `There is no plan file ${path}.`, ["See its format with: ambit plan --help"]);
  const tasks = parsePlan(source, file);

  const target = await targetName(project, request.target);
  await Promise.all([requireBranch(project, target), requireIdentity(project.git, project.location.settings)]);
  const place = { root: project.location.top, cwd: "" };
  const origin = { target, land: request.land ?? project.config.land, place, asker: project.actor.kind };
  await requireForge(project, origin);
  const keys = identities(tasks, target);
  // If a task is past a limit, each is looked up by itself below, so that the error names the right one.
  const tracked = await trackedIn(project.git, await scopeRoot(project, origin), tasks.map(patternsIn), place).catch(
    () => undefined,
  );
  const items = await pMap(
    [...tasks.entries()],
    async ([index, task]) => {
      const { label, after, intent } = task;
      try {
        const { sandbox, timeout } = request;
        const own = task.command !== undefined || task.agent !== undefined;
        const agent = await (own
          ? chooseAgent(project, { shell: task.command, agent: task.agent, from: place.cwd, sandbox, timeout })
          : chooseAgent(project, request));
        const isDrafted = needsDraft(project, task, agent);
        const scope = isDrafted ? [] : await readScope(project, task, origin, tracked);
        return {
          label,
          after,
          intent,
          agent,
          isDrafted,
          key: keys[index] as string,
          request: taskRequest(project, { ...request, intent }, target, scope, agent),
        };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return new UserError(error.code, `Task "${label}" of ${file}: ${error.message}`, error.hints);
      }
    },
    { concurrency: 4 },
  );
  const fault = items.find((item) => item instanceof UserError);
  if (fault) throw fault;
  return items as Item[];
}
