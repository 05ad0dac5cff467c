import * as z from "zod/mini";
import { durationHint, parseDuration } from "../base/duration.js";
import { UserError } from "../base/errors.js";

export const longestText = 100_000;

export const string = z.string("must be text").check(z.regex(/^[^\0]*$/, "must not hold a NUL"));
const prose = string.check(
  z.trim(),
  z.minLength(1, "must not be empty"),
  z.maxLength(longestText, `is too long: the limit is ${longestText} characters`),
);
export const name = string.check(z.minLength(1, "must not be empty"), z.maxLength(1024, "is too long"));
const flag = z.optional(z.boolean("must be true or false"));
const list = z.array(string, "must be a list");
const some = list.check(z.minLength(1, "must name at least one"));
const positive = z.optional(z.int("must be a whole number").check(z.positive("must be 1 or more")));

const seconds = z.optional(
  string.check(z.refine((text) => (parseDuration(text) ?? 0) >= 1000, `must be ${durationHint} and at least 1s`)),
);

const task = { task: z.optional(name) };
const scope = { write: z.optional(list), share: z.optional(list), read: z.optional(list) };
const agent = {
  agent: z.optional(name),
  command: z.optional(list),
  sandbox: flag,
  timeout: z.optional(string.check(z.refine((text) => parseDuration(text) !== undefined, `must be ${durationHint}`))),
};
const claim = {
  intent: prose,
  ...scope,
  split: flag,
  wait: flag,
  handOver: flag,
  escalate: flag,
  lease: seconds,
  target: z.optional(name),
  land: z.optional(z.enum(["auto", "review", "pr"], 'must be "auto", "review" or "pr"')),
};

const oneWayOut = z.refine<{ split?: boolean; wait?: boolean; handOver?: boolean; escalate?: boolean }>(
  ({ split, wait, handOver, escalate }) => [split, wait, handOver, escalate].filter(Boolean).length <= 1,
  "Choose one of --split, --wait, --hand-over and --escalate",
);

function object<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `The request has no field "${issue.keys[0]}"`
        : "The request must be an object",
  });
}

/** Built when asked for, since every command pays for what is built at start-up. */
export const schemas = {
  run: () => object({ ...claim, ...agent, interactive: flag, dryRun: flag }).check(oneWayOut),
  claim: () => object(claim).check(oneWayOut),
  plan: () =>
    object({
      file: name,
      jobs: positive,
      dryRun: flag,
      ...agent,
      lease: claim.lease,
      target: claim.target,
      land: claim.land,
    }),
  widen: () => object({ ...task, ...scope, why: prose }),
  narrow: () => object({ ...task, patterns: some }),
  check: () => object({ ...task, command: z.optional(list) }),
  land: () => object({ tasks: z.optional(list) }),
  resume: () => object({ ...task, ...agent, interactive: flag, message: z.optional(prose), wait: flag }),
  stop: () => object({ tasks: some }),
  ask: () => object({ ...task, question: prose }),
  init: () =>
    object({ agent: z.optional(name), remove: flag, workflow: flag }).check(
      z.refine(({ remove, workflow }) => !(remove && workflow), "To remove the workflow, delete its file"),
    ),
  status: () => object({ all: flag }),
  log: () => object({ ...task, limit: positive }),
  who: () => object({ paths: some }),
  why: () => object({ path: name, line: positive }),
  cards: () => object({ card: z.optional(name) }),
  resolve: () =>
    object({ ...task, ...agent, branch: z.optional(name), base: z.optional(name), pr: positive }).check(
      z.refine(
        ({ task, branch, pr }) => pr === undefined || (task ?? branch) === undefined,
        "Name only one of a task, --branch and --pr",
      ),
      z.refine(
        ({ task, branch, base }) => (branch === undefined ? base === undefined : task === undefined),
        "Name a task, or else a branch with --branch, to which --base belongs",
      ),
    ),
  worker: () =>
    object({ ...agent, once: flag, jobs: positive, poll: flag, interval: seconds, skipForks: flag }).check(
      z.refine(({ poll, interval }) => Boolean(poll) || interval === undefined, "--interval belongs to --poll"),
    ),
  filePull: () =>
    object({ repo: z.optional(name), number: z.int("must be a whole number").check(z.positive("must be 1 or more")) }),
  retryCard: () => object({ card: name, hint: z.optional(prose) }),
  clearCard: () =>
    object({
      card: name,
      commit: z.optional(string.check(z.regex(/^[0-9a-f]{7,64}$/i, "must be at least 7 digits of a commit's id"))),
    }),
  oneCard: () => object({ card: name }),
  doctor: () => object({ rebuild: flag }),
  oneTask: () => object(task),
  nothing: () => object({}),
};

export type Schema<Request> = () => z.core.$ZodType<Request>;

export function parseRequest<Request>(schema: Schema<Request>, request: unknown): Request {
  const result = z.safeParse(schema(), request);
  if (result.success) return result.data;
  const [{ path, message, code }] = result.error.issues as [z.core.$ZodIssue];
  const text = path.length > 0 ? `The ${String(path[0])} ${message}.` : `${message}.`;
  throw code === "too_big"
    ? new UserError("limit", text, ["Put long text in a file, and name the file."])
    : new UserError("usage", text, ["See the usage with --help."]);
}
