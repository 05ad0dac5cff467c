// Codex's sandbox lets a command write files, but connect to no socket. So a call to the supervisor can also be a file,
// which the supervisor answers in a second file. Both hold the lines that the socket would carry.

import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, renameSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../base/attempt.js";
import { listFolder, readText, statOf } from "../base/files.js";

const pollMs = 100;

type Answer = (line: string, send: (line: string) => void, signal: AbortSignal) => Promise<void>;

/** Returns a function that stops serving. A caller cancels its call by deleting the reply's file. */
export function serveFiles(folder: string, answer: Answer): () => Promise<void> {
  const calls = new Map<string, { controller: AbortController; done: Promise<void> }>();
  const take = (name: string) => {
    const [request, reply] = [join(folder, name), join(folder, `${name}.reply`)];
    const line = statOf(request)?.isFile() ? readFileSync(request, "utf8") : undefined;
    rmSync(request, { recursive: true });
    if (line === undefined) return;
    // "x" follows no link that the agent has put there.
    const file = openSync(reply, "wx", 0o600);
    const controller = new AbortController();
    const done = answer(line, (text) => void attempt(() => writeSync(file, text)), controller.signal).finally(() => {
      closeSync(file);
      calls.delete(reply);
    });
    calls.set(reply, { controller, done });
  };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const timer = setInterval(() => {
    for (const [reply, { controller }] of calls) if (!attempt(() => statOf(reply))) controller.abort();
    for (const name of attempt(() => listFolder(folder)) ?? []) if (name.endsWith(".call")) attempt(() => take(name));
  }, pollMs);
  return async () => {
    clearInterval(timer);
    for (const { controller } of calls.values()) controller.abort();
    await Promise.all([...calls.values()].map(({ done }) => done));
    rmSync(folder, { recursive: true, force: true });
  };
}

/** Yields the lines of the reply. Ends when the supervisor stops serving. */
export async function* callByFile(folder: string, line: string, signal?: AbortSignal): AsyncGenerator<string> {
  const request = join(folder, `${randomUUID()}.call`);
  const reply = `${request}.reply`;
  writeFileSync(`${request}.new`, line, { mode: 0o600 });
  renameSync(`${request}.new`, request);
  try {
    for (let read = 0; statOf(folder); await sleep(pollMs, undefined, { signal })) {
      const lines = (readText(reply) ?? "").split("\n").slice(0, -1);
      yield* lines.slice(read);
      read = lines.length;
    }
  } finally {
    for (const file of [request, reply]) rmSync(file, { force: true });
  }
}
