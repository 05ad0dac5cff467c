import type { Input, Reply, Route } from "../api/routes.js";
import type { Service } from "../api/service.js";
import { start } from "../app/background/start.js";
import { listCards } from "../app/cards/cards.js";
import { renew } from "../app/claims/widen.js";
import { answerCard, landReviewed, workNow } from "../app/inbox/answer.js";
import { readAttemptLog } from "../app/inbox/attempt-log.js";
import { board } from "../app/inbox/board.js";
import { cardChanges, changes } from "../app/inbox/changes.js";
import { inbox, pullsIfAny } from "../app/inbox/inbox.js";
import { fileText, markRead, reviewing } from "../app/inbox/review.js";
import { standing } from "../app/inbox/standing.js";
import { resumeDetached, stopTask, superviseTask } from "../app/inbox/steps.js";
import { propose } from "../app/proposals/land.js";
import { undo } from "../app/proposals/undo.js";
import { filePull } from "../app/pulls/pulls.js";
import { listClaims } from "../app/queries/claims-map.js";
import { conversation } from "../app/queries/logs/conversation.js";
import { completePattern } from "../app/queries/new-task/complete.js";
import { taskDefaults } from "../app/queries/new-task/defaults.js";
import { forecast } from "../app/queries/new-task/forecast.js";
import { search } from "../app/queries/search.js";
import { show } from "../app/queries/show.js";
import { status } from "../app/queries/status.js";
import { timeline } from "../app/queries/time/timeline.js";
import { checkResolution, commitResolution } from "../app/resolve/editor/commit.js";
import { openConflicts } from "../app/resolve/editor/open.js";
import { resolve } from "../app/resolve/resolve.js";
import { release } from "../app/run/stop.js";
import { sync } from "../app/sync/sync.js";
import { requestChanges } from "../app/talk/request-changes.js";
import { tell } from "../app/talk/tell.js";
import { logTail } from "../app/tasks/log-tail.js";
import type { About } from "../app/tasks/subject.js";
import type { Context } from "../context/context.js";

export type Handler<Key extends Route> = (service: Service, input: Input<Key>) => Promise<Reply<Key>>;

function query<Request, Result extends { message: string }>(work: (ctx: Context, input: Request) => Promise<Result>) {
  return (service: Service, input: Request) => service.query((ctx) => work(ctx, input));
}

function quickQuery<Request, Result extends { message: string }>(
  work: (ctx: Context, input: Request) => Promise<Result>,
) {
  return (service: Service, input: Request) => service.quickQuery((ctx) => work(ctx, input));
}

function command<Request, Result>(work: (ctx: Context, input: Request) => Promise<Result>) {
  return (service: Service, input: Request) => service.command((ctx) => work(ctx, input), input as About);
}

/** A task can be ended also while `ambit.toml` is broken. */
function ending<Request, Result>(work: (ctx: Context, input: Request) => Promise<Result>) {
  return (service: Service, input: Request) =>
    service.command((ctx) => work(ctx, input), input as About, { lenient: true });
}

export const handlers: { [Key in Route]: Handler<Key> } = {
  "GET /v1/board": query(board),
  "GET /v1/claims": quickQuery(listClaims),
  "GET /v1/timeline": quickQuery(timeline),
  "GET /v1/search": quickQuery(search),
  "GET /v1/new-task": query(taskDefaults),
  "GET /v1/new-task/completions": quickQuery(completePattern),
  "GET /v1/new-task/forecast": query(forecast),
  "GET /v1/tasks": query((ctx, { all }) => status(ctx, { all: all === "true" })),
  "POST /v1/tasks": command(start),
  "GET /v1/tasks/{task}": query(show),
  "GET /v1/tasks/{task}/changes": query(changes),
  "GET /v1/tasks/{task}/review": query(reviewing),
  "POST /v1/tasks/{task}/read": command(markRead),
  "POST /v1/tasks/{task}/request-changes": command(requestChanges),
  "GET /v1/files/{id}": quickQuery(fileText),
  "GET /v1/tasks/{task}/logs/{name}": quickQuery(logTail),
  "POST /v1/tasks/{task}/land": command(landReviewed),
  "POST /v1/tasks/{task}/tell": command(tell),
  "GET /v1/tasks/{task}/conversation": quickQuery(conversation),
  "GET /v1/tasks/{task}/standing": query(standing),
  "POST /v1/tasks/{task}/resume": command(resumeDetached),
  "POST /v1/tasks/{task}/stop": ending(stopTask),
  "POST /v1/tasks/{task}/sync": command(sync),
  "POST /v1/tasks/{task}/release": ending(release),
  "POST /v1/tasks/{task}/renew": command(renew),
  "POST /v1/tasks/{task}/propose": command(propose),
  "POST /v1/tasks/{task}/undo": command(undo),
  "POST /v1/tasks/{task}/resolver": command(resolve),
  "POST /v1/tasks/{task}/supervise": command(superviseTask),
  "GET /v1/cards/{card}/attempts/{number}/log": quickQuery(readAttemptLog),
  "GET /v1/cards": query((ctx) => listCards(ctx, {})),
  "GET /v1/cards/{card}": query(listCards),
  "POST /v1/cards/{card}/answer": command(answerCard),
  "POST /v1/cards/{card}/work": command(workNow),
  "GET /v1/factory/checkpoints": query(inbox),
  "GET /v1/cards/{card}/changes": query(cardChanges),
  "POST /v1/factory/checkpoints/conflicts": command(filePull),
  "GET /v1/pulls": query(pullsIfAny),
  "GET /v1/pulls/{owner}/{name}/{number}/conflicts": command(openConflicts),
  "POST /v1/pulls/{owner}/{name}/{number}/check": command(checkResolution),
  "POST /v1/pulls/{owner}/{name}/{number}/resolve": command(commitResolution),
  "GET /v1/tasks/{task}/conflicts": command(openConflicts),
  "POST /v1/tasks/{task}/check": command(checkResolution),
  "POST /v1/tasks/{task}/resolve": command(commitResolution),
  "GET /v1/branches/{branch}/conflicts": command(openConflicts),
  "POST /v1/branches/{branch}/check": command(checkResolution),
  "POST /v1/branches/{branch}/resolve": command(commitResolution),
};
