import * as z from "zod/mini";
import * as board from "../model/schemas/board.js";
import * as editor from "../model/schemas/editor.js";
import { type Decided, decided } from "../model/schemas/outcomes.js";
import * as queries from "../model/schemas/queries.js";
import { maxTextLength, name, requestObject, schemas, string } from "../model/schemas/requests.js";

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
const branch = { branch: name, into: z.optional(name) };

/** Every JSON route. The server, the OpenAPI document and the pages' types all come from here. */
export const routes = {
  "GET /v1/board": route("The tasks and queues, and how many decisions wait for a person", {}, board.board),
  "GET /v1/claims": route("Who holds which paths and symbols, and who waits for whom", {}, board.claims),
  "GET /v1/timeline": route("A timeline of the latest tasks", {}, board.timeline),
  "GET /v1/tasks": route("The same object as `ambit status --json`", { all: flag }, queries.status),
  "POST /v1/tasks": route("Starts a task in the background, as `ambit start`", schemas.startNamed().shape, outcome),
  "GET /v1/tasks/{task}": route("The same object as `ambit show --json`", task, queries.taskDetail),
  "GET /v1/tasks/{task}/changes": route(
    "A task's diff against its scope",
    {
      ...task,
      of: z.optional(z.enum(["work", "proposal"], 'must be "work" or "proposal"')),
      commit: z.optional(commit),
    },
    board.changes,
  ),
  "GET /v1/tasks/{task}/logs/{name}": route("The end of one of a task's logs", { ...task, name }, board.logTail),
  "POST /v1/tasks/{task}/land": route(
    "Lands a proposal that you have reviewed",
    { ...task, proposal: commit },
    outcome,
  ),
  "POST /v1/tasks/{task}/tell": route("Sends a message to a task's agent", schemas.tell().shape, outcome),
  "GET /v1/cards": route("The same object as `ambit cards --json`", {}, queries.cardList),
  "GET /v1/cards/{card}": route("One card, open or closed", { card: name }, queries.cardList),
  "POST /v1/cards/{card}/answer": route(
    "Answers a card with one of its choices",
    { card: name, action: board.action, task: z.optional(name), head: z.optional(commit), text: z.optional(prose) },
    outcome,
  ),
  "GET /v1/factory/checkpoints": route("The open cards with their choices, and the reviews", {}, board.inbox),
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
