import type { Input, Reply, Route } from "../api/routes.js";
import type { Service } from "../api/service.js";
import { listCards } from "../app/cards/cards.js";
import { answerCard, landReviewed } from "../app/inbox/answer.js";
import { cardChanges, changes } from "../app/inbox/changes.js";
import { inbox, pullsIfAny } from "../app/inbox/inbox.js";
import { filePull } from "../app/pulls/pulls.js";
import { board, listClaims } from "../app/queries/board.js";
import { show } from "../app/queries/show.js";
import { status } from "../app/queries/status.js";
import { timeline } from "../app/queries/timeline.js";
import { checkResolution, commitResolution } from "../app/resolve/editor/commit.js";
import { openConflicts } from "../app/resolve/editor/open.js";
import { logTail } from "../app/tasks/log-tail.js";
import type { Project } from "../context/project.js";

export type Handler<Key extends Route> = (service: Service, input: Input<Key>) => Promise<Reply<Key>>;

function look<Request, Result extends { message: string }>(
  work: (project: Project, input: Request) => Promise<Result>,
) {
  return (service: Service, input: Request) => service.look((project) => work(project, input));
}

function glance<Request, Result extends { message: string }>(
  work: (project: Project, input: Request) => Promise<Result>,
) {
  return (service: Service, input: Request) => service.glance((project) => work(project, input));
}

function act<Request, Result>(work: (project: Project, input: Request) => Promise<Result>) {
  return (service: Service, input: Request) => service.act((project) => work(project, input));
}

export const handlers: { [Key in Route]: Handler<Key> } = {
  "GET /v1/board": look(board),
  "GET /v1/claims": glance(listClaims),
  "GET /v1/timeline": glance(timeline),
  "GET /v1/tasks": look((project, { all }) => status(project, { all: all === "true" })),
  "GET /v1/tasks/{task}": look(show),
  "GET /v1/tasks/{task}/changes": look(changes),
  "GET /v1/tasks/{task}/logs/{name}": glance(logTail),
  "POST /v1/tasks/{task}/land": act(landReviewed),
  "GET /v1/cards": look((project) => listCards(project, {})),
  "GET /v1/cards/{card}": look(listCards),
  "POST /v1/cards/{card}/answer": act(answerCard),
  "GET /v1/factory/checkpoints": look(inbox),
  "GET /v1/cards/{card}/changes": look(cardChanges),
  "POST /v1/factory/checkpoints/conflicts": act(filePull),
  "GET /v1/pulls": act(pullsIfAny),
  "GET /v1/pulls/{owner}/{name}/{number}/conflicts": act(openConflicts),
  "POST /v1/pulls/{owner}/{name}/{number}/check": act(checkResolution),
  "POST /v1/pulls/{owner}/{name}/{number}/resolve": act(commitResolution),
  "GET /v1/tasks/{task}/conflicts": act(openConflicts),
  "POST /v1/tasks/{task}/check": act(checkResolution),
  "POST /v1/tasks/{task}/resolve": act(commitResolution),
  "GET /v1/branches/{branch}/conflicts": act(openConflicts),
  "POST /v1/branches/{branch}/check": act(checkResolution),
  "POST /v1/branches/{branch}/resolve": act(commitResolution),
};
