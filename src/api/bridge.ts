import { once } from "node:events";
import { createConnection, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { callFolder } from "../agents/call-folder.js";
import type { ErrorCode } from "../base/error-codes.js";
import { failedWith, messageOf, UserError } from "../base/errors.js";
import { isWithin } from "../base/files.js";
import type { Failure, Progress } from "../model/outcome.js";
import { callByFile, serveFiles } from "./bridge-files.js";
import { failureFrom } from "./exit-codes.js";
import type { Guarded } from "./guarded.js";
import type { CallOptions } from "./interface.js";

// Lets an agent in the sandbox or in a team call its supervisor. Each connection carries one call, as JSON lines.

/**
 * The methods that a sandboxed agent or a resolver may call. None of them runs a command that the agent chooses,
 * because that command would run outside the sandbox.
 */
const allowedMethods = [
  "widen",
  "narrow",
  "renew",
  "sync",
  "ask",
  "check",
  "who",
  "why",
  "status",
  "show",
  "diff",
  "log",
  "logs",
  "cards",
  "guard",
];

type Call = (request: unknown, options: CallOptions) => Promise<unknown>;
type Reply = { progress?: Progress; result?: unknown; error?: Failure["error"] };

interface Bridge {
  workspace: string;
  open(cwd: string): Promise<Guarded>;
  confined: boolean;
}

async function answerCall(
  { workspace, open, confined }: Bridge,
  line: string | Promise<string>,
  write: (line: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const send = (reply: Reply) => write(`${JSON.stringify(reply)}\n`);
  try {
    const { method, request, cwd } = JSON.parse(await line);
    if (confined && (!allowedMethods.includes(method) || request?.command?.length > 0)) {
      throw new UserError(
        "sandboxed",
        `\`ambit ${method}${allowedMethods.includes(method) ? " -- COMMAND" : ""}\` is not available inside the sandbox, or to a resolver.`,
        ["When you exit, your work is checked and landed."],
      );
    }
    const ambit = await open(isWithin(workspace, cwd) ? cwd : workspace);
    const call = (ambit as unknown as Record<string, Call>)[method] as Call;
    send({
      result: await call(request, { signal, onProgress: (progress) => send({ progress }) }).finally(() =>
        ambit.close(),
      ),
    });
  } catch (error) {
    send({ error: failureFrom(error).error });
  }
}

async function handleCall(socket: Socket, bridge: Bridge): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  socket.on("error", () => {}).on("close", () => controller.abort());
  const line = once(createInterface({ input: socket }), "line", { signal }).then(([first]) => first);
  await answerCall(bridge, line, (text) => socket.write(text), signal);
  socket.end();
}

/** Returns a function that stops the server. */
export async function serveBridge(
  path: string,
  workspace: string,
  open: (cwd: string) => Promise<Guarded>,
  confined: boolean,
): Promise<() => Promise<void>> {
  const calls = new Map<Socket, Promise<void>>();
  const server = createServer((socket) =>
    calls.set(
      socket,
      handleCall(socket, { workspace, open, confined }).finally(() => calls.delete(socket)),
    ),
  );
  await once(server.listen(path), "listening");
  // A call by file comes from inside a CLI's own sandbox.
  const stopFiles = serveFiles(callFolder(path), (...call) => answerCall({ workspace, open, confined: true }, ...call));
  return async () => {
    server.close();
    for (const socket of calls.keys()) socket.destroy();
    await Promise.all([...calls.values(), stopFiles()]);
  };
}

/** Sends a call, and returns the lines of the reply. */
async function sendCall(path: string, line: string, signal?: AbortSignal): Promise<AsyncIterable<string>> {
  const socket = createConnection({ path, signal });
  try {
    await once(socket, "connect");
  } catch (error) {
    if (failedWith(error, "EPERM", "EACCES")) return callByFile(callFolder(path), line, signal);
    throw new UserError(
      "no-supervisor",
      `The Ambit process that runs this agent does not answer: ${messageOf(error)}`,
      ["End your turn. Your work is kept."],
    );
  }
  socket.on("error", () => {}).write(line);
  return createInterface({ input: socket });
}

async function callSupervisor(path: string, message: object, { signal, onProgress }: CallOptions): Promise<unknown> {
  for await (const line of await sendCall(path, `${JSON.stringify(message)}\n`, signal)) {
    const { progress, result, error }: Reply = JSON.parse(line);
    if (error) throw new UserError(error.code as ErrorCode, error.message, error.hints);
    if (!progress) return result;
    onProgress?.(progress);
  }
  throw new UserError("no-supervisor", "The Ambit process that runs this agent has exited.", [
    "End your turn. Your work is kept.",
  ]);
}

/** An `Ambit` that forwards every call to the supervisor. */
export function bridgedAmbit(path: string, cwd: string): Guarded {
  const methodOf =
    (method: string): Call =>
    (request = {}, options = {}) =>
      callSupervisor(path, { method, request, cwd }, options);
  // An object with a `then` method would be treated as a promise.
  return new Proxy(
    {},
    { get: (_, name: string) => (name === "then" ? undefined : name === "close" ? async () => {} : methodOf(name)) },
  ) as Guarded;
}
