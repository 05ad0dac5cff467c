// How a command gives its environment to the supervisor. It goes through a socket or a pipe, and never to the disk.

import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { statOf } from "../../base/files.js";
import { makeSocketFolder } from "../../base/platform/sockets.js";
import type { Actor } from "../../model/outcome.js";
import type { Instructions } from "../run/turn.js";

/** The command that asked for work. */
export interface Asker {
  actor: Actor;
  env: NodeJS.ProcessEnv;
}

export interface HandOff extends Asker {
  /** By task id. These may have secrets, which the journal does not. */
  tasks: Record<string, Pick<Instructions, "intent" | "agent" | "message">>;
}

const answerTimeoutMs = 10_000;

/**
 * A sandboxed agent can reach the socket, and must not choose the environment of a task. So a sender also makes an
 * empty file that is named after its message, in a folder that such an agent cannot write.
 */
function proofOf(stateDir: string, message: string): string {
  return join(stateDir, "hand-offs", createHash("sha256").update(message).digest("hex"));
}

/** Returns whether the supervisor has it now. */
export async function send(stateDir: string, path: string, handOff: HandOff): Promise<boolean> {
  const message = JSON.stringify({ ...handOff, salt: randomUUID() });
  const proof = proofOf(stateDir, message);
  mkdirSync(dirname(proof), { recursive: true });
  writeFileSync(proof, "");
  const socket = createConnection({ path, signal: AbortSignal.timeout(answerTimeoutMs) }).end(message);
  const answer = await text(socket).catch(() => "");
  rmSync(proof, { force: true });
  return answer === "ok";
}

export interface Listener {
  socket: string;
  close(): void;
}

/** The socket is in a private temporary folder, because the path of a socket must be short. */
export async function listen(stateDir: string, receive: (handOff: HandOff) => void): Promise<Listener> {
  const folder = makeSocketFolder("socket".length);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let message = "";
    socket.setEncoding("utf8").unref();
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      message += chunk;
    });
    socket.on("end", () => {
      const isProven = statOf(proofOf(stateDir, message)) !== undefined;
      if (isProven) receive(JSON.parse(message));
      socket.end(isProven ? "ok" : "");
    });
  });
  const socket = join(folder, "socket");
  await once(server.listen(socket), "listening");
  return {
    socket,
    close() {
      server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
