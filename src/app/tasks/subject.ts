import { UserError } from "../../base/errors.js";
import type { Context } from "../../context/context.js";
import type { Repo } from "../../context/repo.js";
import type { Subject } from "../../model/cards/resolution.js";
import { findCard, findTask } from "./find.js";

/** The fields with which a request says what it is about. */
export interface About {
  target?: string;
  /** The branch that is merged in. The editor calls it `into`, and its `base` and `head` are commits. */
  base?: string;
  into?: string;
  head?: string;
  task?: string;
  tasks?: string[];
  card?: string;
  /** Set in a request for new tasks, which do not inherit the target of the caller's own. */
  intent?: string;
  file?: string;
}

/** The branch whose gate a merge must pass. */
export async function targetOfSubject({ store }: Repo, subject: Subject): Promise<string> {
  return subject.kind === "task" ? (await store.task(subject.task)).target : subject.base;
}

async function lookUpTarget(ctx: Context<"repo" | "caller">, about: About): Promise<string | undefined> {
  if (about.card !== undefined) {
    const { task, question } = await findCard(ctx.repo, about.card);
    return targetOfSubject(ctx.repo, question.kind === "merge-conflict" ? question.subject : { kind: "task", task });
  }
  const { here, actor } = ctx.caller;
  const own = about.intent === undefined && about.file === undefined ? (here?.task ?? actor.task) : undefined;
  const task = about.task ?? about.tasks?.[0] ?? own;
  return task === undefined ? undefined : (await findTask(ctx, task)).target;
}

/** The target that a request is about, if it tells. A wrong name is left for the use case to report. */
export async function targetOfRequest(ctx: Context<"repo" | "caller">, about: About): Promise<string | undefined> {
  const named = about.target ?? about.into ?? (about.head === undefined ? about.base : undefined);
  if (named !== undefined) return /[\s:\0]|\.\./.test(named) ? undefined : named;
  return lookUpTarget(ctx, about).catch((error) => (error instanceof UserError ? undefined : Promise.reject(error)));
}
