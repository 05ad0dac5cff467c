import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
  type ReadTextFileRequest,
  type ReadTextFileResponse,
  RequestError,
  type RequestPermissionResponse,
  type WriteTextFileRequest,
  type WriteTextFileResponse,
} from "@agentclientprotocol/sdk";
import { messageOf } from "../../base/errors.js";
import { isWithin, statOf } from "../../base/files.js";
import type { Fields } from "../hooks/fields.js";
import { fileOfEdit } from "../hooks/paths.js";
import type { FileChange } from "./dialect.js";
import { type Action, askGuard } from "./guard.js";
import { errorCodes, type Job } from "./job.js";
import { changesOf, commandOf, describeCall, isReading, recordOf, recordsIn } from "./tool-call.js";
import type { Updates } from "./updates.js";

const onlyDrafting = "You are only drafting. Change nothing, and run no command.";
const onlyOnce = "Ambit allows one action at a time, and the request had no option for that.";
const cancelled: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

/** What the agent must still be told. `news` is from a person or another task, and the guard gives it only once. */
export type Untold = { reasons: string[]; news: string[] };

/** Answers what an agent asks of its client: permissions, reads and writes. */
export class Requests {
  session = "";
  isCancelled = false;
  /** Set for an agent that cannot create a file after a read of it has failed. */
  readsMissingAsEmpty = false;
  private readonly job: Job;
  private readonly interrupt: () => Promise<void>;
  private readonly updates: Updates;
  /** The reason for each rejected action. An answer to a permission request has no room for one. */
  private readonly untold = new Map<string, string>();
  /** The changes that the last permission allowed. */
  private allowed: FileChange[] = [];
  private readonly news: string[] = [];
  private isReplying = false;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(job: Job, updates: Updates, interrupt: () => Promise<void>) {
    this.job = job;
    this.interrupt = interrupt;
    this.updates = updates;
  }

  beginReply(): void {
    this.isReplying = true;
  }

  /** Waits for the requests that are still being answered. */
  async endReply(): Promise<Untold> {
    this.isReplying = false;
    await this.queue;
    const reasons = [...new Set(this.untold.values())];
    this.untold.clear();
    return { reasons, news: this.news.splice(0) };
  }

  permit({ toolCall, options }: Fields): Promise<RequestPermissionResponse> {
    const call = this.updates.addCall(recordOf(toolCall), true);
    // "Always" is never chosen. The agent would stop asking, and the scope may change.
    const choose = (kind: string): RequestPermissionResponse | undefined => {
      const optionId = recordsIn(options).find((option) => option.kind === kind)?.optionId;
      return typeof optionId === "string" ? { outcome: { outcome: "selected", optionId } } : undefined;
    };
    return this.inOrder(async () => {
      const [changes, command] = [changesOf(call, this.job.workspace), commandOf(call)];
      const action = changes.length > 0 ? { changes } : command ? { command } : undefined;
      const allow = choose("allow_once");
      const objection = isReading(call) && !action ? undefined : await this.judge(action);
      if (this.isCancelled || this.news.length > 0) return cancelled;
      const subject = changes.map(({ path }) => path).join() || (command ?? "");
      if (allow && !objection) {
        this.allowed = changes;
        this.untold.delete(subject);
        return allow;
      }
      const reason = objection ?? onlyOnce;
      this.allowed = [];
      this.untold.set(subject, reason);
      this.updates.log({ type: "denied", reason, call: objection ? undefined : describeCall(call) });
      return choose("reject_once") ?? cancelled;
    });
  }

  read({ path, line, limit }: ReadTextFileRequest): Promise<ReadTextFileResponse> {
    return this.inOrder(async () => {
      const { workspace } = this.job;
      const file = fileOfEdit(workspace, { path });
      if (!isWithin(realpathSync(workspace), file))
        throw new Error(`Ambit denied this read: ${file} is outside your workspace, ${workspace}.`);
      const stats = statOf(file);
      if (!stats && this.readsMissingAsEmpty) return { content: "" };
      if (!stats) throw RequestError.resourceNotFound(path);
      if (!stats.isFile()) throw new Error(`${path} is not a file.`);
      const bytes = readFileSync(file);
      // The agent would write back what it has read, and each byte that is not UTF-8 would be lost.
      if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text. Use a shell command to read or change it.`);
      const first = Math.max(1, line ?? 1) - 1;
      const lines = bytes.toString().split(/(?<=\n)/);
      return { content: lines.slice(first, first + (limit ?? lines.length)).join("") };
    });
  }

  write({ path, content }: WriteTextFileRequest): Promise<WriteTextFileResponse> {
    return this.inOrder(async () => {
      // An agent may write the file itself too, and go on without waiting. A write that came late would undo its next
      // step, so one that was just allowed is not judged again.
      const wasAllowed = this.allowed
        .splice(0)
        .some((it) => it.path === path && it.content === content && this.isWhole(it));
      const reason = wasAllowed ? undefined : await this.judge({ changes: [{ path, content }] });
      if (reason) {
        this.updates.log({ type: "denied", reason });
        throw new Error(reason);
      }
      if (this.isCancelled) throw RequestError.requestCancelled();
      const file = fileOfEdit(this.job.workspace, { path });
      if (statOf(file)?.isFile() === false) throw new Error(`${path} is not a file.`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
      return {};
    });
  }

  /** Whether the guard has judged this change's content as the whole file, and not as a part of it. */
  private isWhole({ path, oldText, content }: FileChange): boolean {
    const file = fileOfEdit(this.job.workspace, { path });
    return !oldText || (statOf(file)?.isFile() === true && [oldText, content].includes(readFileSync(file, "utf8")));
  }

  private async judge(action: Action | undefined): Promise<string | undefined> {
    if (this.job.purpose !== "work") return onlyDrafting;
    const { deny, context } = action
      ? await askGuard(this.job, this.session || "unknown", action, this.isReplying)
      : {};
    if (context && this.news.push(context) === 1) await this.interrupt();
    return deny;
  }

  /** A read must see the write before it. An error's words go into its message, which is all that a model is shown. */
  private inOrder<T>(answer: () => Promise<T>): Promise<T> {
    const answered = this.queue.then(answer).catch((error) => {
      throw error instanceof RequestError ? error : new RequestError(errorCodes.refused, messageOf(error));
    });
    this.queue = answered.catch(() => {});
    return answered;
  }
}
