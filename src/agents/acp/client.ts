import { setTimeout as sleep } from "node:timers/promises";
import { type ClientContext, client, type McpServer, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import manifest from "../../../package.json" with { type: "json" };
import type { Usage } from "../adapter.js";
import { type Fields, optionalText } from "../hooks/fields.js";
import { mcpCommand } from "../launch.js";
import type { AgentProcess } from "./agent-process.js";
import { AgentFailure, type Cause, type Emit, type Event, errorCodes, type Job, type Offer } from "./job.js";
import { Requests, type Untold } from "./requests.js";
import { recordOf, recordsIn } from "./tool-call.js";
import { tokensOf, Updates } from "./updates.js";
import { nonsense, Wire } from "./wire.js";

const cancelMs = 1000;
const maxPrompts = 20;

const earlyStops = new Map([
  ["max_tokens", "stopped at its limit of tokens (max_tokens)"],
  ["max_turn_requests", "stopped at its limit of model requests (max_turn_requests)"],
  ["refusal", "refused to go on (refusal)"],
  ["cancelled", "cancelled its turn"],
]);

/** An agent may give a server no other variables than these. It may also log them, so there is no key among them. */
const serverVariables = /^(AMBIT_|GIT_|XDG_|(PATH|HOME|USER|TMPDIR|LANG|PORT)$)/;

function mcpServers({ purpose, ambit }: Job): McpServer[] {
  const env = Object.entries(process.env).flatMap(([name, value = ""]) =>
    serverVariables.test(name) ? [{ name, value }] : [],
  );
  return purpose === "work" ? [{ name: "ambit", ...mcpCommand(ambit), env }] : [];
}

function offerIn({ agentInfo, agentCapabilities, authMethods }: Fields): Offer {
  const { loadSession, sessionCapabilities } = recordOf(agentCapabilities);
  const load = loadSession === true ? "session/load" : undefined;
  return {
    name: optionalText(recordOf(agentInfo), "name"),
    version: optionalText(recordOf(agentInfo), "version"),
    reopensWith: recordOf(sessionCapabilities).resume ? "session/resume" : load,
    logins: recordsIn(authMethods).flatMap((it) => optionalText(it, "description") || optionalText(it, "name") || []),
  };
}

function causeOf({ code, message, data }: RequestError): Cause {
  const details = typeof data === "string" ? data : (recordOf(data).details ?? recordOf(data).message);
  return { kind: "error", code, message: typeof details === "string" ? `${message}: ${details}` : message };
}

function nextPrompt(reasons: string[], news: string[]): string {
  const rejected = reasons.length > 0 ? ["It was Ambit that rejected your request, not the user.", ...reasons] : [];
  const advice =
    news.length > 0
      ? "Ambit interrupted you to say this, so your last tool call may not have run. Go on with your task."
      : "If you have dealt with that already, end your turn. Otherwise go on with your task.";
  return [...rejected, ...news, advice].join("\n\n");
}

/** Does one job with an agent. */
export class Client {
  private readonly job: Job;
  private readonly updates: Updates;
  private readonly requests: Requests;
  private readonly wire: Wire;
  private readonly agent: ClientContext;
  private readonly replies: string[] = [];
  private readonly usage: Usage[] = [];

  constructor(job: Job, agent: AgentProcess, emit: Emit) {
    this.job = job;
    this.updates = new Updates(emit);
    this.requests = new Requests(job, this.updates, () => this.interrupt());
    this.wire = new Wire(agent, (params) => this.updates.take(params, this.requests.session));
    this.agent = client({ name: "ambit" })
      .onRequest("session/request_permission", recordOf, ({ params }) => this.requests.permit(params))
      .onRequest("fs/read_text_file", ({ params }) => this.requests.read(params))
      .onRequest("fs/write_text_file", ({ params }) => this.requests.write(params))
      .connect(this.wire.stream).agent;
  }

  async run(): Promise<Extract<Event, { type: "end" }>> {
    const cause = await this.converse().catch((error) => {
      if (error instanceof AgentFailure) return error.why;
      throw error;
    });
    const cost = { ...tokensOf({}), costUsd: this.updates.costUsd };
    return { type: "end", cause, replies: this.replies, usage: [...this.usage, cost] };
  }

  /** Asks the agent to stop, and gives it a moment to do so. */
  async cancel(): Promise<void> {
    const { requests } = this;
    requests.isCancelled = true;
    if (requests.session) {
      await this.interrupt();
      await sleep(cancelMs);
    }
    this.wire.fail(new AgentFailure("was stopped"));
  }

  /** Finishes the writes that the agent sent after its last reply. */
  async finish(): Promise<void> {
    await this.requests.endReply();
  }

  private interrupt(): Promise<void> {
    return this.agent.notify("session/cancel", { sessionId: this.requests.session }).catch(() => {});
  }

  private async converse(): Promise<undefined> {
    const { purpose, startTimeoutMs, idleTimeoutMs, resume } = this.job;
    this.wire.expectStartWithin(startTimeoutMs);
    const offer = await this.initialize().catch((error) => {
      // Nothing says that the conversation is gone, so a later turn should try it again.
      if (resume) this.updates.log({ type: "conversation", id: resume });
      throw error;
    });
    this.updates.log({ type: "offer", offer });
    if (purpose === "handshake") return;
    // Gemini CLI reads a file before it creates it, and does not recognise any error as "not found".
    this.requests.readsMissingAsEmpty = offer.name === "gemini-cli";
    this.requests.session = resume ? await this.reopen(offer, resume) : await this.open();
    if (purpose === "login") return;
    if (offer.reopensWith) this.updates.log({ type: "conversation", id: this.requests.session });
    this.wire.expectMessageEvery(idleTimeoutMs);
    await this.work();
  }

  private async initialize(): Promise<Offer> {
    const result = await this.answerTo(
      this.agent.request("initialize", {
        protocolVersion: PROTOCOL_VERSION,
        clientCapabilities: { fs: { readTextFile: true, writeTextFile: true }, terminal: false },
        clientInfo: { name: "ambit", title: "Ambit", version: manifest.version },
      }),
    );
    const version = recordOf(result).protocolVersion;
    if (typeof version !== "number") throw nonsense("an answer to initialize without a protocolVersion", result);
    if (version !== PROTOCOL_VERSION)
      throw new AgentFailure(
        `speaks version ${version} of the Agent Client Protocol, and Ambit speaks version ${PROTOCOL_VERSION}`,
      );
    return offerIn(recordOf(result));
  }

  private async open(): Promise<string> {
    const place = { cwd: this.job.workspace, mcpServers: mcpServers(this.job) };
    const result = await this.answerTo(this.agent.request("session/new", place));
    const id = optionalText(recordOf(result), "sessionId");
    if (!id) throw nonsense("an answer to session/new without a sessionId", result);
    return id;
  }

  /** If this fails with no conversation named, Ambit starts the turn again with the task's history. */
  private async reopen({ reopensWith }: Offer, sessionId: string): Promise<string> {
    if (!reopensWith) throw new AgentFailure("cannot go on with an earlier conversation");
    const place = { sessionId, cwd: this.job.workspace, mcpServers: mcpServers(this.job) };
    await this.answerTo(this.agent.request(reopensWith, place)).catch((error: AgentFailure) => {
      if (error.why?.kind === "error" && error.why.code === errorCodes.needsLogin)
        this.updates.log({ type: "conversation", id: sessionId });
      throw error;
    });
    return sessionId;
  }

  /** Sends the prompt, and then the news and the reasons for rejections. Some agents end their reply at a rejection. */
  private async work(): Promise<void> {
    const told: string[] = [];
    let reply = await this.prompt(this.job.prompt);
    for (let prompts = 1; ; ) {
      const { stopReason, hasLastWord, reasons, news } = reply;
      const timesToTell = hasLastWord ? Number(this.job.purpose === "work") : 2;
      const due = reasons.filter((reason) => told.filter((it) => it === reason).length < timesToTell);
      const goesOn = due.length + news.length > 0 && !this.requests.isCancelled;
      const earlyStop = goesOn && stopReason === "cancelled" ? undefined : earlyStops.get(stopReason);
      if (earlyStop) throw new AgentFailure(earlyStop);
      if (!goesOn) return;
      if (due.length > 0 && prompts++ === maxPrompts)
        throw new AgentFailure(`was denied something in each of ${maxPrompts} replies`);
      told.push(...due);
      try {
        reply = await this.prompt(nextPrompt(due, news));
      } catch (error) {
        // An agent that serves one prompt and exits has finished.
        const why = error instanceof AgentFailure ? error.why : undefined;
        if (stopReason === "end_turn" && news.length === 0 && why?.kind === "exit" && why.exit.code === 0) return;
        throw error;
      }
    }
  }

  private async prompt(text: string): Promise<{ stopReason: string; hasLastWord: boolean } & Untold> {
    const { updates, requests } = this;
    updates.beginReply();
    requests.beginReply();
    const answer = this.answerTo(
      this.agent.request("session/prompt", { sessionId: requests.session, prompt: [{ type: "text", text }] }),
    );
    await answer.catch(() => {});
    const untold = await requests.endReply();
    const { text: last, hasLastWord } = updates.endReply();
    const isInterrupted = untold.news.length > 0;
    if (last && !isInterrupted) this.replies.push(last);
    const result = await answer.catch((error: AgentFailure) => {
      // Some agents answer a cancelled prompt with an error.
      if (isInterrupted && error.why?.kind === "error") return { stopReason: "cancelled" };
      throw error;
    });
    const { stopReason, usage } = recordOf(result);
    this.usage.push(tokensOf(usage));
    if (typeof stopReason !== "string" || (stopReason !== "end_turn" && !earlyStops.has(stopReason)))
      throw nonsense("an answer to session/prompt without a known stopReason", result);
    return { stopReason, hasLastWord, ...untold };
  }

  /** The SDK does not check an answer's shape. */
  private answerTo(request: Promise<unknown>): Promise<unknown> {
    return request.catch((error) => {
      throw error instanceof RequestError ? new AgentFailure(causeOf(error)) : (this.wire.failure ?? error);
    });
  }
}
