// The SDK's own line reader skips what it cannot read, so an agent that sends nonsense would seem to hang.

import { setTimeout as sleep } from "node:timers/promises";
import { type AnyMessage, DEFAULT_MAX_MESSAGE_BYTES, type Stream } from "@agentclientprotocol/sdk";
import { attempt } from "../../base/attempt.js";
import { formatDuration } from "../../base/duration.js";
import { redact } from "../../base/redact.js";
import { shorten } from "../../base/words.js";
import { type Fields, isRecord } from "../hooks/fields.js";
import type { AgentProcess } from "./agent-process.js";
import { AgentFailure } from "./job.js";
import { recordOf } from "./tool-call.js";

/** A launcher may print a banner. The agent then has this long to send its first message. */
const afterBannerMs = 10_000;
const lastWordsMs = 2000;

export function nonsense(what: string, sent: unknown): AgentFailure {
  const text = typeof sent === "string" ? sent : (JSON.stringify(sent) ?? "nothing");
  return new AgentFailure(
    `broke the Agent Client Protocol. It sent ${what}: ${shorten(redact(text.slice(0, 10_000)), 200)}`,
  );
}

/** The messages to and from an agent. When it fails, the stream ends after the messages that came before. */
export class Wire {
  readonly stream: Stream;
  failure?: AgentFailure;
  private readonly onUpdate: (params: unknown) => void;
  private readonly awaited = new Set<unknown>();
  private incoming!: ReadableStreamDefaultController<AnyMessage>;
  private partial = "";
  private hasSpoken = false;
  private banner?: { failure: AgentFailure; timer: NodeJS.Timeout };
  private deadline?: { timer: NodeJS.Timeout; movesWithMessages: boolean };

  /** Updates go to `onUpdate` and not to the SDK, which reports those of a newer protocol as errors. */
  constructor(agent: AgentProcess, onUpdate: (params: unknown) => void) {
    this.onUpdate = onUpdate;
    this.stream = {
      readable: new ReadableStream({
        start: (controller) => {
          this.incoming = controller;
        },
      }),
      writable: new WritableStream({
        write: (message) => {
          if ("method" in message && "id" in message) this.awaited.add(message.id);
          agent.input.write(`${JSON.stringify(message)}\n`);
        },
      }),
    };
    agent.output.setEncoding("utf8").on("data", (chunk: string) => this.takeChunk(chunk));
    void this.watchForEnd(agent);
  }

  expectStartWithin(ms: number): void {
    this.setDeadline(ms, `did not answer within ${formatDuration(ms)} of its start (start_timeout)`, false);
  }

  expectMessageEvery(ms: number): void {
    this.setDeadline(ms, `sent nothing for ${formatDuration(ms)} (idle_timeout)`, true);
  }

  fail(failure: AgentFailure): void {
    if (this.failure) return;
    this.failure = failure;
    attempt(() => this.incoming.close());
  }

  private setDeadline(ms: number, words: string, movesWithMessages: boolean): void {
    clearTimeout(this.deadline?.timer);
    const expire = () => this.fail(this.banner?.failure ?? new AgentFailure(words));
    this.deadline = { timer: setTimeout(expire, Math.min(ms, 2 ** 31 - 1)), movesWithMessages };
  }

  private async watchForEnd({ output, exit }: AgentProcess): Promise<void> {
    const closed = new Promise((resolve) => output.once("close", resolve));
    // Either can come without the other: a child may keep the pipe open, and a live agent may close it.
    await Promise.race([closed, exit]);
    const patience = sleep(lastWordsMs, undefined);
    await Promise.race([closed, patience]);
    const status = await Promise.race([exit, patience]);
    if (status?.code === 0) this.takeLine(this.partial);
    const ended = new AgentFailure(
      status ? { kind: "exit", exit: status } : "closed its output before it had finished",
    );
    this.fail((!status?.code && this.banner?.failure) || ended);
  }

  private takeChunk(chunk: string): void {
    if (this.failure) return;
    const [first = "", ...others] = chunk.split("\n");
    this.partial += first;
    if (this.partial.length > DEFAULT_MAX_MESSAGE_BYTES)
      this.fail(nonsense(`a line of more than ${DEFAULT_MAX_MESSAGE_BYTES / 2 ** 20} MB`, this.partial));
    for (const next of others) {
      this.takeLine(this.partial);
      this.partial = next;
    }
  }

  private takeLine(line: string): void {
    if (this.failure || !line.trim()) return;
    const message: unknown = attempt(() => JSON.parse(line));
    if (!isRecord(message) || !(typeof message.method === "string" || this.isAnswer(message))) {
      const failure = nonsense(
        message === undefined ? "a line that is not JSON" : "neither a request nor a valid answer",
        line,
      );
      if (this.hasSpoken) this.fail(failure);
      else this.banner ??= { failure, timer: setTimeout(() => this.fail(failure), afterBannerMs) };
      return;
    }
    this.hasSpoken = true;
    clearTimeout(this.banner?.timer);
    this.banner = undefined;
    if (this.deadline?.movesWithMessages) this.deadline.timer.refresh();
    if (message.method === "session/update" && !("id" in message)) this.onUpdate(message.params);
    else attempt(() => this.incoming.enqueue({ ...message, jsonrpc: "2.0" } as AnyMessage));
  }

  private isAnswer(message: Fields): boolean {
    // Some libraries send both members, and set the unused one to null.
    delete message[(message.error ?? null) === null ? "error" : "result"];
    const { code, message: words } = recordOf(message.error);
    const isWellFormed = "result" in message || (Number.isInteger(code) && typeof words === "string");
    return isWellFormed && this.awaited.delete(message.id);
  }
}
