import type { Usage } from "../adapter.js";
import { type Fields, optionalText } from "../hooks/fields.js";
import type { Emit } from "./job.js";
import { describeCall, recordOf, recordsIn, withUpdate } from "./tool-call.js";

/** The protocol does not say when a text is complete. After this long without more of it, the log gets what there is. */
const quietMs = 1000;
const maxTextLength = 1_000_000;

const amount = (value: unknown) => (typeof value === "number" && value > 0 && Number.isFinite(value) ? value : 0);

/** Reads the tokens of one reply. Some agents count cached tokens as input too, which their total shows. */
export function tokensOf(reported: unknown): Usage {
  const count = (key: string) => Math.round(amount(recordOf(reported)[`${key}Tokens`]));
  const [input, cachedTokens, output, total] = [count("input"), count("cachedRead"), count("output"), count("total")];
  const inputHasCached = total > 0 && cachedTokens <= input && total < input + cachedTokens + output;
  const inputTokens = inputHasCached ? input - cachedTokens : input + count("cachedWrite");
  const outputHasThought = total === inputTokens + cachedTokens + output;
  return { inputTokens, cachedTokens, outputTokens: output + (outputHasThought ? 0 : count("thought")) };
}

/** Turns an agent's `session/update` notifications into events. It ignores those that it does not know. */
export class Updates {
  /** The cost of the whole conversation so far. */
  costUsd?: number;
  private readonly emit: Emit;
  private readonly calls = new Map<unknown, Fields>();
  private readonly logged = new Set<unknown>();
  private isReplying = false;
  private unlogged = "";
  private text = "";
  private isTextOpen = false;
  private messageId?: unknown;
  private timer?: NodeJS.Timeout;

  constructor(emit: Emit) {
    this.emit = emit;
  }

  /** What comes outside a reply is the history of a conversation that was loaded, and is in an earlier log. */
  beginReply(): void {
    this.isReplying = true;
    this.text = "";
    this.isTextOpen = false;
  }

  /** Returns the reply's last text, and whether that came after its last tool call. */
  endReply(): { text: string; hasLastWord: boolean } {
    for (const id of this.calls.keys()) this.logCall(id);
    this.flush();
    this.calls.clear();
    this.logged.clear();
    this.isReplying = false;
    return { text: this.text, hasLastWord: this.isTextOpen };
  }

  take(params: unknown, session: string): void {
    if (!this.isReplying) return;
    const update = recordOf(recordOf(params).update);
    const kind = update.sessionUpdate;
    if (kind === "tool_call" || kind === "tool_call_update") this.addCall(update, false);
    // A subagent's words are not the closing words, and its cost is not that of the conversation.
    if ((recordOf(params).sessionId ?? session) !== session) return;
    if (kind === "agent_message_chunk") this.addText(update);
    if (kind === "plan") {
      const steps = recordsIn(update.entries).filter(({ status }) => status !== "completed");
      this.log({ type: "tool", tool: "plan", subject: steps.map(({ content }) => content).join("; ") });
    }
    const cost = kind === "usage_update" ? recordOf(update.cost) : {};
    if (cost.currency === "USD") this.costUsd = amount(cost.amount);
  }

  /** Returns all that is known about the call. */
  addCall(update: Fields, isAsked: boolean): Fields {
    const id = update.toolCallId ?? Symbol();
    // Some agents use an id again.
    if (update.sessionUpdate === "tool_call") for (const known of [this.calls, this.logged]) known.delete(id);
    if (!this.calls.has(id)) {
      this.flush();
      this.isTextOpen = false;
    }
    const call = withUpdate(this.calls.get(id) ?? {}, update);
    this.calls.set(id, call);
    // A pending call may get its input later.
    const awaitsInput = call.status === "pending" && call.rawInput !== undefined;
    if (isAsked || !awaitsInput) this.logCall(id);
    return call;
  }

  /** Logs an event after the text that came before it. */
  readonly log: Emit = (event) => {
    this.flush();
    this.emit(event);
  };

  private logCall(id: unknown): void {
    if (!this.logged.has(id)) this.log({ type: "tool", ...describeCall(this.calls.get(id) ?? {}) });
    this.logged.add(id);
  }

  private addText({ content, messageId }: Fields): void {
    const text = optionalText(recordOf(content), "text");
    if (!text) return;
    if (!this.isTextOpen || (messageId && this.messageId && messageId !== this.messageId)) {
      if (!text.trim()) return;
      this.flush();
      this.text = "";
    }
    this.isTextOpen = true;
    this.messageId = messageId;
    this.text = (this.text + text).slice(-maxTextLength);
    this.unlogged += text;
    clearTimeout(this.timer);
    if (this.unlogged.length > maxTextLength) this.flush();
    else this.timer = setTimeout(() => this.flush(), quietMs);
  }

  private flush(): void {
    clearTimeout(this.timer);
    if (this.unlogged) this.emit({ type: "text", text: this.unlogged });
    this.unlogged = "";
  }
}
