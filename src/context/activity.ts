// What a task or a queue is doing right now. That changes too often for the journal, so each has a small file.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { attempt } from "../base/attempt.js";
import { readJson, writeJson } from "../base/files.js";
import { identify, isDead, type ProcessId } from "../base/processes.js";
import { redact } from "../base/redact.js";
import { shorten } from "../base/words.js";
import type { Progress } from "../model/outcome.js";
import type { Output } from "./output.js";
import type { Repo } from "./repo.js";

export interface StoredActivity {
  /** The process that wrote it. The file means nothing once that has died. */
  process: ProcessId;
  text: string;
  since: number;
  /** The last line that an agent printed during this step. */
  action?: string;
  /** The file that the step's output goes to. */
  log?: string;
  needsJob?: boolean;
}

/** The file is written at most this often, so a step that ends sooner costs nothing. */
const throttleMs = 250;
const maxLineLength = 200;

function fileOf({ stateDir }: Pick<Repo, "stateDir">, subject: string): string {
  return join(stateDir, "activity", `${encodeURIComponent(subject)}.json`);
}

function lastLine(output: string): string | undefined {
  const lines = stripVTControlCharacters(output.slice(-4000)).split(/[\r\n]/);
  const line = lines.findLast((it) => it.trim());
  return line && shorten(line.replace(/\p{Cc}/gu, " "), maxLineLength);
}

/** Keeps the activity file of a task or a queue. A file that cannot be written never fails the work. */
export class ActivityFile {
  private readonly file: string;
  private step?: Omit<StoredActivity, "process">;
  private printed = "";
  private timer?: NodeJS.Timeout;
  private exists = false;
  private isClosed = false;

  constructor(repo: Pick<Repo, "stateDir">, subject: string) {
    this.file = fileOf(repo, subject);
  }

  /** Returns an output that also records its progress here. */
  feeding(output: Output): Output {
    return {
      note: (text) => output.note(text),
      progress: (event) => {
        this.record(event);
        output.progress(event);
      },
    };
  }

  begin(step: Pick<StoredActivity, "text" | "log" | "needsJob">): void {
    this.step = step.text ? { ...step, since: Date.now() } : undefined;
    this.printed = "";
    this.schedule();
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.remove();
  }

  private record({ kind, text, log }: Progress): void {
    if (kind === "step") this.begin({ text, log });
    if (kind !== "output" || !text.trim()) return;
    this.printed = text;
    this.schedule();
  }

  private schedule(): void {
    if (!this.isClosed) this.timer ??= setTimeout(() => this.write(), throttleMs).unref();
  }

  private write(): void {
    this.timer = undefined;
    const { step } = this;
    if (!step) return void this.remove();
    step.action = lastLine(this.printed) ?? step.action;
    const text = shorten(redact(step.text), maxLineLength);
    this.exists = true;
    attempt(() => writeJson(this.file, { ...step, text, process: identify(process.pid) }));
  }

  private remove(): void {
    if (this.exists) attempt(() => rmSync(this.file, { force: true }));
    this.exists = false;
  }
}

/** Returns the activity of a task or a queue, if `owner` wrote it and is still alive. */
export function readActivity(
  repo: Pick<Repo, "stateDir">,
  subject: string,
  owner: ProcessId | undefined,
): StoredActivity | undefined {
  const found = owner && readJson<StoredActivity>(fileOf(repo, subject));
  const isOwners = found && found.process?.pid === owner.pid && found.process.started === owner.started;
  return isOwners && !isDead(owner) ? found : undefined;
}
