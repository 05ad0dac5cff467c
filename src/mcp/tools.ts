import type { Ambit, CallOptions } from "../api/interface.js";
import { parseRequest, type Schema, schemas } from "../api/schemas.js";
import type { Outcome } from "../model/outcome.js";

export interface Tool {
  description: string;
  schema: Schema<unknown>;
  readOnly?: boolean;
  /** The library validates the request, so a model gets the same errors as a user of the command. */
  call(ambit: Ambit, request: never, options: CallOptions): Promise<Outcome>;
}

const scope =
  "`write` is exclusive, `share` lets others write too, and `read` keeps a path from being claimed for writing. " +
  "Each is a list of paths, globs or `file#symbol`.";

/** Do not add a tool for an action that only a person may take. */
export const tools: Record<string, Tool> = {
  claim: {
    description:
      "Start a task, before you edit anything: say your intent and the narrowest scope that it needs. " +
      `${scope} If granted, edit only in the returned task.workspace, by absolute path. ` +
      "If not, ask again with less, or with one of stack, wait, split, handOver or escalate.",
    schema: schemas.claim,
    call: (ambit, request, options) => ambit.claim(request, options),
  },
  widen: {
    description:
      "Add paths to your task's claim before you edit them, and say why. Free paths are granted at once. " +
      `With \`wait\`, you get held paths together with their holder's work: end your turn if the reply says so. ${scope}`,
    schema: schemas.widen,
    call: (ambit, request, options) => ambit.widen(request, options),
  },
  narrow: {
    description: "Give up claimed patterns that you have not changed and no longer need, so that others can have them.",
    schema: schemas.narrow,
    call: (ambit, request, options) => ambit.narrow(request, options),
  },
  sync: {
    description:
      "Bring newer work from the target branch, and from the tasks that yours builds on, into your workspace. " +
      "Your own changes stay. Resolve any conflicts that it reports, and read a file again before you change it.",
    schema: schemas.oneTask,
    call: (ambit, request, options) => ambit.sync(request, options),
  },
  ask: {
    description:
      "Ask a person a question that you should not decide, such as which of two intents that exclude each other wins. " +
      "Then end your turn: your work is kept, and you will be given the answer.",
    schema: schemas.ask,
    call: (ambit, request, options) => ambit.ask(request, options),
  },
  who: {
    description: "See which tasks hold these paths, and their intents. Use it to choose a scope, or after a refusal.",
    schema: schemas.who,
    readOnly: true,
    call: (ambit, request, options) => ambit.who(request, options),
  },
  status: {
    description: "List the tasks under way, with their intents, scopes and workspaces. `all` adds those that ended.",
    schema: schemas.status,
    readOnly: true,
    call: (ambit, request, options) => ambit.status(request, options),
  },
  check: {
    description: "Run the project's checks on your task's work without landing it. Use it to see whether you are done.",
    schema: schemas.check,
    call: (ambit, request, options) => ambit.check(request, options),
  },
  land: {
    description:
      "Finish a task that you claimed: merge its workspace with the target branch, check the result and land it. " +
      "You need not commit. After a conflict or a failed check, fix what it reports and land again. " +
      "The outcome `queued` means that you are done: it lands by itself with the tasks that it was built on.",
    schema: schemas.land,
    call: (ambit, request, options) => ambit.land(request, options),
  },
  release: {
    description: "Abandon your task without landing it, and free its paths. Its work is saved under a ref.",
    schema: schemas.oneTask,
    call: (ambit, request, options) => ambit.release(request, options),
  },
  start: {
    description:
      "Give a separate piece of work to another agent, in the background. It gets its own task and workspace, " +
      "starts once the tasks that hold its paths have proposed their work, and lands by itself. " +
      `${scope} With none, a built-in or acp agent drafts the scope.`,
    schema: schemas.startNamed,
    call: (ambit, request, options) => ambit.start(parseRequest(schemas.startNamed, request), options),
  },
  wait: {
    description: "Wait until the tasks that you started have ended or need a person, and get their outcomes.",
    schema: schemas.wait,
    call: (ambit, request, options) => ambit.wait(request, options),
  },
  logs: {
    description: "Read what a task's agent, set-up and checks have said so far.",
    schema: schemas.oneTask,
    readOnly: true,
    call: (ambit, request, options) => ambit.logs(parseRequest(schemas.oneTask, request), options),
  },
};
