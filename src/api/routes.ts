import * as z from "zod/mini";
import * as board from "../model/schemas/board.js";
import * as editor from "../model/schemas/editor.js";
import { type Decided, decided } from "../model/schemas/outcomes.js";
import * as queries from "../model/schemas/queries.js";
import { maxTextLength, name, requestObject, schemas, string } from "../model/schemas/requests.js";
import * as review from "../model/schemas/review.js";
import * as steering from "../model/schemas/steering.js";

const prose = string.check(
  z.trim(),
  z.maxLength(maxTextLength, `is too long: the limit is ${maxTextLength} characters`),
);
const flag = z.optional(z.enum(["true", "false"], 'must be "true" or "false"'));
const commit = editor.commitId;
const resolution = editor.handResolution.shape;

/** A handler may also return a failure, which the server sends with an error status. */
const outcome: z.ZodMiniType<Decided> = decided;

/** `input` has the path's parameters, and the query of a GET or the body of a POST. */
function route<Input extends z.core.$ZodShape, Reply>(summary: string, input: Input, reply: z.ZodMiniType<Reply>) {
  return { summary, input: requestObject(input), reply };
}

const conflictsRoute = <Input extends z.core.$ZodShape>(input: Input) =>
  route("The merged files for the editor", input, editor.conflicts);
const checkRoute = <Input extends z.core.$ZodShape>(input: Input) =>
  route("Runs the checks on a resolution, and commits nothing", { ...input, ...resolution }, editor.checked);
const resolveRoute = <Input extends z.core.$ZodShape>(input: Input) =>
  route("Commits a resolution under your git identity", { ...input, ...resolution }, outcome);

const task = { task: name };
const positive = "must be a whole number from 1";
const number = z.int(positive).check(z.positive(positive));
const pull = {
  owner: name,
  name,
  number: z.pipe(z.string().check(z.regex(/^[1-9]\d{0,14}$/, positive)), z.transform(Number)),
};
const whole = z.pipe(z.string().check(z.regex(/^\d{1,9}$/, "must be a whole number")), z.transform(Number));
const typed = z.optional(string.check(z.maxLength(1024, "is too long")));
const branch = { branch: name, into: z.optional(name) };

/** Every JSON route. The server, the OpenAPI document and the pages' types all come from here. */
export const routes = {
  "GET /v1/board": route("The tasks and queues, and how many decisions wait for a person", {}, board.board),
  "GET /v1/claims": route("Who holds which paths and symbols, and who waits for whom", {}, board.claims),
  "GET /v1/timeline": route("A timeline of the latest tasks", {}, board.timeline),
  "GET /v1/search": route(
    "Finds tasks of any age by their words, or by a path in their scope",
    { text: typed, limit: z.optional(whole) },
    board.found,
  ),
  "GET /v1/new-task": route("The agents that a task can be started with", {}, steering.taskDefaults),
  "GET /v1/new-task/completions": route("Completes a path or a symbol", { text: typed }, steering.completions),
  "GET /v1/new-task/forecast": route(
    "Whom a task would wait for or stack on. `write` has one pattern on each line",
    { write: string, land: schemas.startNamed().shape.land },
    steering.forecast,
  ),
  "GET /v1/tasks": route("The same object as `ambit status --json`", { all: flag }, queries.status),
  "POST /v1/tasks": route("Starts a task in the background, as `ambit start`", schemas.startNamed().shape, outcome),
  "GET /v1/tasks/{task}": route("The same object as `ambit show --json`", task, queries.taskDetail),
  "GET /v1/tasks/{task}/changes": route(
    "A task's diff against its scope",
    {
      ...task,
      of: z.optional(z.enum(["work", "proposal"], 'must be "work" or "proposal"')),
      commit: z.optional(commit),
      sinceReview: flag,
      path: z.optional(string),
    },
    board.changes,
  ),
  "GET /v1/tasks/{task}/review": route(
    "A task's proposal, the result of its checks, and its stack",
    task,
    review.reviewing,
  ),
  "POST /v1/tasks/{task}/read": route(
    "Records that you have read a proposal, so that `sinceReview` can start from it",
    { ...task, proposal: commit },
    outcome,
  ),
  "POST /v1/tasks/{task}/request-changes": route(
    "Sends comments on lines to a task's agent, as one message",
    { ...task, ...review.changeRequest.shape },
    outcome,
  ),
  "GET /v1/files/{id}": route("The text of one side of a file in a diff", { id: commit }, review.fileText),
  "GET /v1/tasks/{task}/logs/{name}": route("The end of one of a task's logs", { ...task, name }, board.logTail),
  "POST /v1/tasks/{task}/land": route(
    "Lands a proposal that you have reviewed",
    { ...task, proposal: commit },
    outcome,
  ),
  "POST /v1/tasks/{task}/tell": route("Sends a message to a task's agent", schemas.tell().shape, outcome),
  "GET /v1/tasks/{task}/conversation": route(
    "What `ambit logs` prints: the last part, or the entries `after` or `before` a number of this `reading`",
    { ...task, reading: z.optional(name), after: z.optional(whole), before: z.optional(whole) },
    steering.conversationPart,
  ),
  "GET /v1/tasks/{task}/standing": route("What a person can do with a task now", task, steering.standingReply),
  "POST /v1/tasks/{task}/resume": route(
    "As `ambit resume --detach`",
    { ...task, message: schemas.resume().shape.message },
    outcome,
  ),
  "POST /v1/tasks/{task}/stop": route("As `ambit stop`", task, outcome),
  "POST /v1/tasks/{task}/sync": route("As `ambit sync`", task, outcome),
  "POST /v1/tasks/{task}/release": route("As `ambit release`", task, outcome),
  "POST /v1/tasks/{task}/renew": route("As `ambit renew`", task, outcome),
  "POST /v1/tasks/{task}/propose": route("As `ambit propose`", task, outcome),
  "POST /v1/tasks/{task}/undo": route("As `ambit undo`", task, outcome),
  "POST /v1/tasks/{task}/resolver": route("As `ambit resolve`, with the configured agent", task, outcome),
  "POST /v1/tasks/{task}/supervise": route("Starts the supervisor, if none runs", task, outcome),
  "GET /v1/cards/{card}/attempts/{number}/log": route(
    "What the resolver said and did in an attempt of the current round",
    { card: name, number: whole },
    board.logTail,
  ),
  "GET /v1/cards": route("The same object as `ambit cards --json`", {}, queries.cardList),
  "GET /v1/cards/{card}": route("One card, open or closed", { card: name }, queries.cardList),
  "POST /v1/cards/{card}/answer": route(
    "Answers a card with one of its choices",
    { card: name, action: board.action, task: z.optional(name), head: z.optional(commit), text: z.optional(prose) },
    outcome,
  ),
  "POST /v1/cards/{card}/work": route("Has the resolver work on a card of the backlog now", { card: name }, outcome),
  "GET /v1/factory/checkpoints": route("Everything that waits for a person", {}, board.inbox),
  "GET /v1/cards/{card}/changes": route(
    "The diff of a fork's code, or of a merge that could not be checked",
    { card: name, commit: z.optional(commit) },
    board.changes,
  ),
  "POST /v1/factory/checkpoints/conflicts": route(
    "Creates a conflict card for a pull request, or returns its open card",
    { repo: name, number },
    outcome,
  ),
  "GET /v1/pulls": route("The open pull requests, with their conflicts", {}, board.pulls),
  "GET /v1/pulls/{owner}/{name}/{number}/conflicts": conflictsRoute(pull),
  "POST /v1/pulls/{owner}/{name}/{number}/check": checkRoute(pull),
  "POST /v1/pulls/{owner}/{name}/{number}/resolve": resolveRoute(pull),
  "GET /v1/tasks/{task}/conflicts": conflictsRoute(task),
  "POST /v1/tasks/{task}/check": checkRoute(task),
  "POST /v1/tasks/{task}/resolve": resolveRoute(task),
  "GET /v1/branches/{branch}/conflicts": conflictsRoute(branch),
  "POST /v1/branches/{branch}/check": checkRoute(branch),
  "POST /v1/branches/{branch}/resolve": resolveRoute(branch),
};

export type Route = keyof typeof routes;
export type Input<Key extends Route> = z.output<(typeof routes)[Key]["input"]>;
export type Reply<Key extends Route> = z.output<(typeof routes)[Key]["reply"]>;

export function partsOf(key: string): { method: string; path: string; parameters: string[] } {
  const [method = "", path = ""] = key.split(" ");
  return { method, path, parameters: [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name as string) };
}
