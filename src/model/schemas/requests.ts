// What callers ask for. Fields may be added, but never renamed or removed.

import * as z from "zod/mini";
import { durationHint, parseDuration } from "../../base/duration.js";

export const maxTextLength = 100_000;

export const string = z.string("must be text").check(z.regex(/^[^\0]*$/, "must not contain a NUL character"));
const prose = string.check(
  z.trim(),
  z.minLength(1, "must not be empty"),
  z.maxLength(maxTextLength, `is too long: the limit is ${maxTextLength} characters`),
);
export const name = string.check(z.minLength(1, "must not be empty"), z.maxLength(1024, "is too long"));
const flag = z.optional(z.boolean("must be true or false"));
const list = z.array(string, "must be a list");
const nonEmptyList = list.check(z.minLength(1, "must name at least one"));
const paths = z.array(name, "must be a list");
const positive = z.optional(z.int("must be a whole number").check(z.positive("must be 1 or more")));

const atLeastOneSecond = z.optional(
  string.check(z.refine((text) => (parseDuration(text) ?? 0) >= 1000, `must be ${durationHint} and at least 1s`)),
);

const task = {
  /** A name, an id, or a unique prefix of an id. The default is the task whose workspace contains the current directory. */
  task: z.optional(name),
};
const commit = z.optional(string.check(z.regex(/^[0-9a-f]{7,64}$/i, "must be at least 7 digits of a commit's id")));
const seen = {
  /** The `version` of the work that you have read. The default is the one that you were last shown, if any. */
  seen: z.optional(string.check(z.regex(/^[0-9a-f]{7,64}$/i, "must be a version, as `ambit diff --json` gives it"))),
};
const commitMessage = {
  /** The commit message. Ambit adds its `Ambit-Task` trailer. */
  message: z.optional(prose),
};
const scope = {
  /** Patterns, relative to the current directory. So are `share` and `read`. */
  write: z.optional(list),
  share: z.optional(list),
  read: z.optional(list),
};
const agent = {
  /** `claude`, `codex`, `gemini`, `opencode`, or a name from `[agents]` in `ambit.toml`. */
  agent: z.optional(name),
  /** A program and its arguments. With `agent`, only the arguments for that agent. */
  command: z.optional(list),
  /** Let the agent write only its workspace, its own state and a private temporary folder. */
  sandbox: flag,
  /** The limit for each turn, such as "45m". */
  timeout: z.optional(string.check(z.refine((text) => parseDuration(text) !== undefined, `must be ${durationHint}`))),
};
const turn = {
  ...agent,
  /** Run the agent's own terminal UI. */
  interactive: flag,
};
const detach = {
  /** Return at once, and run in the background. */
  detach: flag,
};
const fallbacks = {
  /** What to do if the paths are not free. Set at most one of `stack`, `split`, `wait`, `handOver` and `escalate`. */
  stack: flag,
  split: flag,
  wait: flag,
  handOver: flag,
  escalate: flag,
};
const alwaysStacks = {
  /** Changes nothing, since `start` always stacks. */
  stack: z.optional(z.literal(true, "must be true, since start always stacks")),
};
const claim = {
  intent: prose,
  /** Works wherever the task's id does. The default is made from the intent. */
  name: z.optional(name),
  ...commitMessage,
  ...scope,
  /** The tasks that must land first, or with `stack`, be frozen. The task then also waits for its paths. */
  after: z.optional(list),
  /** A duration such as "90s". The default is 30 minutes. */
  lease: atLeastOneSecond,
  target: z.optional(name),
  land: z.optional(z.enum(["auto", "review", "pr"], 'must be "auto", "review" or "pr"')),
};

const atMostOneFallback = z.refine<{ [Flag in keyof typeof fallbacks]?: boolean }>(
  ({ stack, split, wait, handOver, escalate }) => [stack, split, wait, handOver, escalate].filter(Boolean).length <= 1,
  "Choose one of --stack, --split, --wait, --hand-over and --escalate",
);

/** An object that allows no unknown field. */
export function requestObject<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `The request has no field "${issue.keys[0]}"`
        : "The request must be an object",
  });
}

/** Each schema is a function, so that a command builds only the one that it uses. This keeps start-up fast. */
export const schemas = {
  run: () =>
    requestObject({
      ...claim,
      ...fallbacks,
      ...turn,
      ...detach,
      /** Stop once the scope is known, and claim nothing. */
      dryRun: flag,
    }).check(atMostOneFallback),
  claim: () => requestObject({ ...claim, ...fallbacks }).check(atMostOneFallback),
  start: () => requestObject({ ...claim, ...agent, ...alwaysStacks }),
  /** For callers that must not choose what is run. */
  startNamed: () => {
    const { command: _, ...named } = agent;
    return requestObject({ ...claim, ...named, ...alwaysStacks });
  },
  wait: () =>
    requestObject({
      /** The default is every open task that runs in the background, or that a command is running. */
      tasks: z.optional(list),
      /** Return as soon as one of them has ended or needs a person. */
      any: flag,
    }),
  plan: () =>
    requestObject({
      file: name,
      /** How many agents may run at once. The default is 4. */
      jobs: positive,
      /** Start each task on top of the proposals of the tasks that it would wait for. */
      stack: flag,
      dryRun: flag,
      ...detach,
      ...agent,
      /** A duration such as "90s". The default is 30 minutes. */
      lease: claim.lease,
      target: claim.target,
      land: claim.land,
    }),
  draftPlan: () =>
    requestObject({
      goal: prose,
      /** Where to write the plan: JSON if the name ends in `.json`, and otherwise TOML. The default is `plan.toml`. */
      file: z.optional(name),
      /** Replace the file if it exists. */
      overwrite: flag,
      /** How many agents the preview lets run at once. The default is 4. */
      jobs: positive,
      /** Preview the plan as it would run with `stack`. */
      stack: flag,
      ...agent,
      target: claim.target,
      land: claim.land,
    }),
  widen: () =>
    requestObject({
      ...task,
      ...scope,
      why: prose,
      /** If the paths are held, get them with the holder's work once that is proposed. Ambit's own agent must end its turn. */
      wait: flag,
    }),
  narrow: () =>
    requestObject({
      ...task,
      /** The patterns to give up. */
      patterns: nonEmptyList,
    }),
  retarget: () =>
    requestObject({
      ...task,
      /** The branch that the task lands on from now on. */
      target: name,
    }),
  check: () => requestObject({ ...task, command: z.optional(list) }),
  propose: () => requestObject({ ...task, ...commitMessage }),
  land: () =>
    requestObject({
      tasks: z.optional(list),
      ...seen,
      ...commitMessage,
      /** For a person: every task that is ready to land. The result always has `results`. */
      all: flag,
    }).check(
      z.refine(
        ({ tasks = [], seen, all }) => !all || (tasks.length === 0 && seen === undefined),
        "--all takes no task and no --seen",
      ),
      z.refine(
        ({ tasks = [], message, all }) => message === undefined || (tasks.length <= 1 && !all),
        "-m gives the commit message of one task",
      ),
      z.refine(
        ({ tasks = [], seen }) => seen === undefined || tasks.length <= 1,
        "--seen names the version of one task",
      ),
    ),
  answer: () => requestObject({ ...task, ...seen }),
  allow: () =>
    requestObject({
      ...task,
      ...seen,
      /** Allow only these undeclared files, folders or `file#symbol`s, and trim the others. */
      paths: z.optional(paths.check(z.minLength(1, "must name at least one"))),
    }),
  release: () =>
    requestObject({ ...task, tasks: z.optional(nonEmptyList) }).check(
      z.refine(({ task, tasks }) => task === undefined || tasks === undefined, "Give either task or tasks"),
    ),
  diff: () =>
    requestObject({
      ...task,
      /** Count the changed lines of each file, in place of the patch. */
      stat: flag,
      /** Only what has changed since the version that you last read, or sent a note on. */
      sinceReview: flag,
      /** Only these files, folders or globs, relative to the current directory. */
      paths: z.optional(paths),
    }),
  gc: () =>
    requestObject({
      /** Report what would be removed, and remove nothing. */
      dryRun: flag,
      /** Delete the refs of tasks that landed longer ago than this. The default is "7d". */
      olderThan: agent.timeout,
    }),
  resume: () =>
    requestObject({
      ...task,
      ...turn,
      ...detach,
      message: z.optional(prose),
      /** For a task that was never granted: join the queue if its paths are still not free. */
      wait: flag,
    }),
  tell: () =>
    requestObject({
      /** A name, an id, or a unique prefix of an id. */
      task: name,
      /** What the task's agent is to hear. */
      message: prose,
    }),
  stop: () => requestObject({ tasks: nonEmptyList }),
  ask: () => requestObject({ ...task, question: prose }),
  init: () =>
    requestObject({
      agent: z.optional(name),
      remove: flag,
      workflow: flag,
      /** With `workflow`: where it installs Ambit from, as `URL#COMMIT` or `URL#sha256=CHECKSUM`. */
      source: z.optional(name),
    }).check(
      z.refine(
        ({ source, workflow }) => source === undefined || workflow === true,
        "A source is only for the workflow",
      ),
      z.refine(({ remove, workflow }) => !(remove && workflow), "To remove the workflow, delete its file"),
    ),
  status: () => requestObject({ all: flag }),
  log: () => requestObject({ ...task, limit: positive }),
  logs: () => requestObject({ ...task, follow: flag }),
  who: () => requestObject({ paths: nonEmptyList }),
  why: () => requestObject({ path: name, line: positive }),
  cards: () => requestObject({ card: z.optional(name) }),
  resolve: () =>
    requestObject({
      ...task,
      ...agent,
      branch: z.optional(name),
      /** The incoming branch, to merge into `branch`. The default is the target. */
      base: z.optional(name),
      pr: positive,
    }).check(
      z.refine(
        ({ task, branch, pr }) => pr === undefined || (task ?? branch) === undefined,
        "Name only one of a task, --branch and --pr",
      ),
      z.refine(
        ({ task, branch, base }) => (branch === undefined ? base === undefined : task === undefined),
        "Name either a task or a --branch. --base requires --branch",
      ),
    ),
  worker: () =>
    requestObject({
      ...agent,
      /** Stop when no card is left. */
      once: flag,
      jobs: positive,
      /** Ask the forge regularly for pull requests that conflict. */
      poll: flag,
      /** How often to poll. The default is "60s". */
      interval: atLeastOneSecond,
      /** Skip the cards of forks, even those that a person has cleared. */
      skipForks: flag,
    }).check(z.refine(({ poll, interval }) => Boolean(poll) || interval === undefined, "--interval requires --poll")),
  filePull: () =>
    requestObject({
      repo: z.optional(name),
      number: z.int("must be a whole number").check(z.positive("must be 1 or more")),
    }),
  retryCard: () => requestObject({ card: name, hint: z.optional(prose) }),
  clearCard: () => requestObject({ card: name, commit }),
  acceptCard: () => requestObject({ card: name, commit }),
  oneCard: () => requestObject({ card: name }),
  doctor: () => requestObject({ rebuild: flag, deep: flag }),
  oneTask: () => requestObject(task),
  nothing: () => requestObject({}),
};

type RequestOf<Name extends keyof typeof schemas> = z.infer<ReturnType<(typeof schemas)[Name]>>;
type FieldsOf<Shape extends z.core.$ZodShape> = z.infer<z.ZodMiniObject<Shape>>;

export type ScopeRequest = FieldsOf<typeof scope>;
export type AgentRequest = FieldsOf<typeof agent>;
export type TurnRequest = FieldsOf<typeof turn>;

export type OneTask = RequestOf<"oneTask">;
export type OneCard = RequestOf<"oneCard">;
/** If no scope is given and the agent is built in or has `acp`, the agent drafts the scope. */
export type RunRequest = RequestOf<"run">;
/** Names a task, or a local branch with `branch`, or a pull request with `pr`. */
export type ResolveRequest = RequestOf<"resolve">;
export type ClaimRequest = RequestOf<"claim">;
/** If no scope is given and the agent is built in or has `acp`, the agent drafts the scope in the background. */
export type StartRequest = RequestOf<"start">;
export type WaitRequest = RequestOf<"wait">;
export type PlanRequest = RequestOf<"plan">;
export type DraftPlanRequest = RequestOf<"draftPlan">;
export type WidenRequest = RequestOf<"widen">;
export type NarrowRequest = RequestOf<"narrow">;
export type RetargetRequest = RequestOf<"retarget">;
export type CheckRequest = RequestOf<"check">;
export type ProposeRequest = RequestOf<"propose">;
export type LandRequest = RequestOf<"land">;
export type ResumeRequest = RequestOf<"resume">;
export type TellRequest = RequestOf<"tell">;
export type StopRequest = RequestOf<"stop">;
export type AskRequest = RequestOf<"ask">;
export type InitRequest = RequestOf<"init">;
export type StatusRequest = RequestOf<"status">;
export type LogRequest = RequestOf<"log">;
export type LogsRequest = RequestOf<"logs">;
export type WhoRequest = RequestOf<"who">;
export type WhyRequest = RequestOf<"why">;
export type CardsRequest = RequestOf<"cards">;
export type WorkerRequest = RequestOf<"worker">;
export type RetryCardRequest = RequestOf<"retryCard">;
export type ClearCardRequest = RequestOf<"clearCard">;
export type AcceptCardRequest = RequestOf<"acceptCard">;
export type AllowRequest = RequestOf<"allow">;
export type ReleaseRequest = RequestOf<"release">;
export type DiffRequest = RequestOf<"diff">;
export type GcRequest = RequestOf<"gc">;
export type AnswerRequest = RequestOf<"answer">;
export type DoctorRequest = RequestOf<"doctor">;
